//! Queueing a step's calls as one graph. On a small grid, queueing them one by one takes longer than running them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use vkhip::Result;
use vkhip::hip::{Graph, Slice, Stream};

/// A graph holds the addresses that it was captured with, so there is one for each slot of the ring.
pub struct Graphs {
    stream: Stream,
    /// By the slot's address. A slot that has been seen only once has no graph yet, so short runs capture nothing.
    graphs: HashMap<Option<u64>, Option<Graph>>,
    /// The scale that the graphs were captured with.
    scale: f32,
}

impl Graphs {
    pub fn new(stream: &Stream) -> Self {
        Self { stream: stream.clone(), graphs: HashMap::new(), scale: 0.0 }
    }

    /// Queues what `work` queues on the stream that it is given.
    ///
    /// That may depend on the slot, if it writes one, and on `scale`. If anything else changes, [`clear`](Self::clear) first.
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
                Some(graph) => graph.launch(&self.stream),
                none => none.insert(Graph::capture(self.stream.device(), work)?).launch(&self.stream),
            },
        }
    }

    /// Drops the graphs, which waits for them, and with them their hold on the slots.
    pub fn clear(&mut self) {
        self.graphs.clear();
    }
}
