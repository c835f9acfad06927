//! The code that has been compiled for one device, so that the same source is not compiled again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::Source;
use crate::Result;
use crate::hip::backend::Compiled;
use crate::util::lock;

/// The most sources that the cache holds. Beyond that, the oldest is evicted.
const MOST_KEPT: usize = 64;

#[derive(Default)]
pub(crate) struct CodeCache(Mutex<VecDeque<(Source, Arc<Compiled>)>>);

impl CodeCache {
    pub fn get_or_compile(&self, source: &Source, compile: impl FnOnce() -> Result<Compiled>) -> Result<Arc<Compiled>> {
        if let Some((_, compiled)) = lock(&self.0).iter().find(|(known, _)| known == source) {
            return Ok(compiled.clone());
        }
        let compiled = Arc::new(compile()?);
        // A source that may read files from disk is not cached, since they may change.
        if !source.may_read_files() {
            let mut kept = lock(&self.0);
            kept.push_front((source.clone(), compiled.clone()));
            kept.truncate(MOST_KEPT);
        }
        Ok(compiled)
    }
}

#[cfg(test)]
#[test]
fn only_the_same_source_that_reads_no_file_is_not_compiled_again() {
    let cache = CodeCache::default();
    let compiles = |source: &Source| {
        let mut has_compiled = false;
        let compile = || {
            has_compiled = true;
            Ok(Compiled { code: Vec::new(), symbols: Vec::new() })
        };
        cache.get_or_compile(source, compile).unwrap();
        has_compiled
    };
    let plain = Source::new("a.hip", "#include <math.h>\n#include \"b.h\"").header("b.h", "");
    for source in
        [plain.clone(), plain.clone().define("N", 1), plain.clone().header("b.h", "1"), plain.clone().option("-O3")]
    {
        assert!(compiles(&source) && !compiles(&source), "{source:?}");
    }
    for source in [plain.clone().option("-I."), plain.header("b.h", "# include \"/c.h\"")] {
        assert!(compiles(&source) && compiles(&source), "{source:?}");
    }
}
