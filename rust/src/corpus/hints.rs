//! Signs in the vocabulary that the text was not tokenised as its owner meant.

use super::Corpus;
use crate::{Control, Result};

pub fn warn(corpus: &Corpus, control: &Control) -> Result<()> {
    let share = |test: &dyn Fn(&[u8]) -> bool| {
        let words = corpus.keys.iter().zip(corpus.counts());
        let tokens: u64 = words.filter(|(word, _)| test(word)).map(|(_, count)| count).sum();
        tokens as f64 / corpus.tokens as f64
    };
    if corpus.tokens < 2 * corpus.lines() && share(&|word| word.contains(&b' ')) > 0.5 {
        control.warn(
            "the text looks untokenised: most sentences are one token with spaces in it. \
             Split each sentence into a list of words",
        )?;
    }
    Ok(())
}
