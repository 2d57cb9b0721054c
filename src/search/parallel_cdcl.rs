//! A portfolio in which clause-sharing CDCL has most threads.

use crate::portfolio::{SearchContext, SearchResult, Strategy};

/// From this many threads on, the secondary strategies have one of their own, which costs CDCL little.
const MIN_THREADS_FOR_SECONDARY: usize = 4;

impl<S: Clone + Send + Sync + 'static> SearchContext<'_, S> {
    /// As [`SearchContext::run_portfolio`], for a strategy `cdcl` of weight 1 that uses
    /// [`PARALLEL_CDCL`](crate::sat::SatEngine::PARALLEL_CDCL), and `secondary` strategies of small weights. These
    /// share one thread, on few threads with the primary CDCL instance too. The other threads run only CDCL.
    pub(crate) fn run_with_parallel_cdcl<'f>(
        &self,
        cdcl: impl FnOnce(&SearchContext<S>) -> SearchResult + Send + 'f,
        secondary: impl IntoIterator<Item = Strategy<'f, S>>,
    ) -> SearchResult {
        let secondary_threads = usize::from(self.threads >= MIN_THREADS_FOR_SECONDARY);
        let (threads, mut portfolio_context) = (self.threads - secondary_threads, self.clone());
        if cfg!(feature = "cadical") {
            portfolio_context.engine.threads = 1 + secondary_threads;
        }
        let primary = Strategy::timed(1.0, move |context: &SearchContext<S>| {
            let mut context = context.clone();
            context.engine.threads = threads;
            cdcl(&context)
        });
        portfolio_context.run_portfolio([primary].into_iter().chain(secondary))
    }
}
