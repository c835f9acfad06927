//! Queueing a step's calls as one graph. On a small grid, queueing them one by one takes longer than running them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use vkhip::Result;
use vkhip::hip::{Graph, Slice, Stream};

use super::{Matmuls, Operations};

/// A graph holds the addresses that it was captured with, so there is one for each slot of the ring.
pub struct Graphs {
    stream: Stream,
    /// Each slot's graph and its matmuls' operation count, keyed by the slot's address. A slot that has been seen only once has no
    /// graph yet, so short runs capture nothing.
    graphs: HashMap<Option<u64>, Option<(Graph, f64)>>,
    operations: Operations,
    /// The scale that the graphs were captured with.
    scale: f32,
}

impl Graphs {
    pub fn new(Matmuls { stream, operations, .. }: &Matmuls) -> Self {
        Self { stream: stream.clone(), graphs: HashMap::new(), operations: operations.clone(), scale: 0.0 }
    }

    /// Queues what `work` queues on the stream that it is given, as a graph where possible.
    ///
    /// `work` may depend on the slot, if it writes one, and on `scale`. If anything else changes, call [`clear`](Self::clear)
    /// first.
    pub fn run(&mut self, slot: Option<Slice<f32>>, scale: f32, work: impl Fn(&Stream) -> Result<()>) -> Result<()> {
        if !self.stream.device().info().cheap_graphs {
            return work(&self.stream);
        }
        if scale != self.scale {
            self.clear();
            self.scale = scale;
        }
        match self.graphs.entry(slot.map(|slot| slot.ptr().address())) {
            Entry::Vacant(first_time) => {
                first_time.insert(None);
                work(&self.stream)
            }
            Entry::Occupied(seen) => match seen.into_mut() {
                Some((graph, operations)) => {
                    self.operations.update(|count| count + *operations);
                    graph.launch(&self.stream)
                }
                none => {
                    let before = self.operations.get();
                    let graph = Graph::capture(self.stream.device(), work)?;
                    none.insert((graph, self.operations.get() - before)).0.launch(&self.stream)
                }
            },
        }
    }

    /// Drops the graphs, which waits for them to finish and releases their hold on the slots.
    pub fn clear(&mut self) {
        self.graphs.clear();
    }
}
