//! Counts once, then trains GloVe and PPMI on the counts: `cargo run --release --example counts`.

use wordvec::{CooccurrenceOptions, Corpus, GloVe, PPMI};

fn main() -> wordvec::Result<()> {
    let lines = ["ice is solid water", "steam is gas water", "snow is solid water", "ice is cold"];
    let corpus = Corpus::from_tokens(lines.repeat(100).iter().map(|line| line.split(' ')))?;
    let counts = CooccurrenceOptions::new().window(3).count(&corpus)?;
    println!("P(solid | ice) = {:.2}", counts.probability("solid", "ice")?);
    println!("ice against steam: {:?}", counts.contrast("ice", "steam", 2)?);
    for vectors in [GloVe::new().dim(4).fit(&counts)?, PPMI::new().dim(4).fit(&counts)?] {
        println!("{}: {:?}", vectors.settings()["model"], vectors.similar("snow", 2)?);
    }
    Ok(())
}
