//! Scores and aligns two runs: `cargo run --release --example evaluate`.

use wordvec::evaluate::{Policy, similarity};
use wordvec::{Corpus, SkipGram};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let lines = ["we sat on the bank", "we sat on the shore", "they fed a cat", "they fed a dog"];
    let corpus = Corpus::from_texts(lines.repeat(500))?;
    let trainer = SkipGram::new().dim(8).epochs(5);
    let first = trainer.fit(&corpus)?;
    let second = trainer.seed(2).fit(&corpus)?;

    let ratings = tempfile::NamedTempFile::new()?;
    std::fs::write(&ratings, "bank,shore,9\ncat,dog,8\nbank,dog,1\ncat,shore,2\n")?;
    for report in similarity(&[&first, &second], &ratings, Policy::new())? {
        println!("Spearman {:.2}, within {:.2?}", report.spearman, report.interval);
    }
    let aligned = second.align(&first, None)?;
    println!("{:?}", wordvec::Translation::new(&aligned, &first).run(["fed"])?);
    Ok(())
}
