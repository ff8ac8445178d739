//! Trains subwords on raw text with a checkpoint, then adds a word: `cargo run --release --example extend`.

use wordvec::{Corpus, FastText, FitOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let trainer = FastText::new().dim(16).epochs(5);
    let old_text =
        Corpus::from_texts(["We sat on the bank.", "They walked to the river."].repeat(500))?;
    // After a crash, the same call would go on from this folder.
    let folder = tempfile::tempdir()?;
    let old = trainer.fit(FitOptions::new().checkpoint(folder.path()).on(&old_text))?;
    println!("unseen \"rivers\" is near {:?}", old.similar("rivers", 1)?);

    let new_text = Corpus::from_texts(["We sat on the shore."].repeat(500))?;
    let new = trainer.fit(FitOptions::new().init(&old).freeze(true).on(&new_text))?;
    println!("new \"shore\" is near {:?}", new.similar("shore", 1)?);
    Ok(())
}
