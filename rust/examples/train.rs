//! Trains, queries, saves and loads: `cargo run --release --example train [CORPUS WORD]`.

use std::ops::ControlFlow;
use wordvec::{Control, Corpus, FitOptions, SkipGram, Vectors};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let corpus = match arguments.next() {
        Some(path) => Corpus::open(path)?,
        None => {
            let lines = ["we sat on the bank of the river", "we sat on the shore of the lake"];
            Corpus::from_tokens(lines.iter().cycle().take(8000).map(|line| line.split(' ')))?
        }
    };
    let options = FitOptions::new().on_epoch(|end| {
        println!("epoch {}: loss {:.3}", end.epoch.number, end.epoch.loss);
        Ok(ControlFlow::Continue(()))
    });
    let trainer = SkipGram::new().dim(50).window(2).epochs(5);
    let vectors = Control::new().threads(2).run(|| trainer.fit(options.on(&corpus)))?;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("model.wv");
    vectors.save(&path)?;
    let word = arguments.next().unwrap_or("bank".into());
    for neighbor in Vectors::load(&path)?.similar(word, 3)? {
        println!("{:<12} {:.3}", neighbor.word, neighbor.score);
    }
    Ok(())
}
