//! Sequences without their last items, for testing what a model recommends.

use crate::base::control;
use crate::base::error::{Result, ensure};
use crate::corpus::{Corpus, CorpusOptions, Origin, documents::Spans};

impl Corpus {
    /// Each sequence without its last item, to train on, and the whole ones, to test on.
    ///
    /// ```
    /// let (train, test) = wordvec::Corpus::from_tokens([[7, 8, 9], [8, 9, 7]])?.split_last()?;
    /// assert_eq!((train.count(9), test.count(9)), (1, 2));
    /// # Ok::<(), wordvec::Error>(())
    /// ```
    ///
    /// # Errors
    /// If no sequence has two items.
    pub fn split_last(&self) -> Result<(Corpus, Corpus)> {
        ensure!(
            self.tokens > self.lines(),
            Data,
            "no sequence has two items: give group= for events"
        );
        let spans = Spans::of_lines(self, control::id_budget())?;
        let (train, _) = control::quietly(|| {
            CorpusOptions::new().read(|sink| {
                (0..spans.len()).try_for_each(|line| {
                    for at in spans.of(line).start..spans.of(line).end - 2 {
                        let item = self.keys.key(self.rows[self.stream[at] as usize] as usize);
                        sink.event(&item, self.weights.as_ref().map(|all| all[at]))?;
                    }
                    sink.end_document()
                })
            })
        });
        let (origin, tokenization) = (Origin::Events, self.tokenization.clone());
        Ok((Corpus { origin, tokenization, warnings: Vec::new(), ..train? }, self.clone()))
    }
}
