//! A few of `bench`'s figures, so that a report tells us how a card compares. Each fails only if its result is wrong.

use vkhip::ash::vk;
use vkhip::hip::blas::Engine;
use vkhip::{Context, ImageDesc, ImagePath, Memory, RingDesc};

use super::outcome::Outcome;
use crate::commands::bench::{Figures, handoff, images, matmul};
use crate::engine::Job;
use crate::terminal::Failure;

#[derive(Clone, Copy)]
pub enum Speed {
    Handoff,
    Frame(Memory),
    Matmul,
}

impl Speed {
    pub const ALL: [Speed; 4] =
        [Speed::Handoff, Speed::Frame(Memory::Shared), Speed::Frame(Memory::Staged), Speed::Matmul];
}

pub fn check(job: &Job, context: &Context, speed: Speed) -> Result<Outcome, Failure> {
    // The first figure is the one that counts.
    let microseconds = |figures: Figures| figures[0].1["median"].as_f64().unwrap_or(f64::NAN);
    Ok(Outcome::pass(match speed {
        Speed::Handoff => {
            let desc = RingDesc::new(1024).sync(job.sync).memory(job.memory).slots(3);
            format!("{:.0} µs there and back, with 3 slots", microseconds(handoff::measure(context, &desc, 1)?))
        }
        Speed::Frame(memory) => {
            let size = [3840, 2160];
            let path = (memory == Memory::Staged).then_some(ImagePath::Staged);
            let image = ImageDesc::new(size, vk::Format::R8G8B8A8_UNORM).path(path);
            let desc = RingDesc::images(image).memory(memory).sync(job.sync).slots(2);
            format!("{:.0} µs to fill 33 MB and hand them over", microseconds(images::measure(context, &desc, size)?))
        }
        Speed::Matmul => {
            let engine = job.matmul.unwrap_or(Engine::Library);
            let time_of = |size| matmul::measure::<vkhip::half::f16>(context, size, engine).map(microseconds);
            // Each size is 64 times the work of the last, so a slow device stops early.
            let (mut size, mut time) = (256, time_of(256)?);
            while size < 4096 && time < 2000.0 {
                size *= 4;
                time = time_of(size)?;
            }
            format!("{:.2} TFLOP/s at size {size}", 2e-6 * (size as f64).powi(3) / time)
        }
    }))
}
