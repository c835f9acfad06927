//! What `render` waits for in each frame: drawing alone, and drawing into a pipe or into numbered pictures.

use std::fs::File;
use std::io::{self, Read, Write};
use std::time::Instant;

use serde_json::json;
use vkhip::Context;
use vkhip::application::write_error;
use vkhip::display::Canvas;

use super::request::BenchRequest;
use super::table::{Figures, Table};
use super::timing::{RUNS, Spread, wrong};
use crate::draw::Quality;
use crate::engine::{Machine, Runner};
use crate::files::{Output, widened};
use crate::terminal::Failure;

/// Where the frames go.
#[derive(Clone, Copy)]
enum Sink {
    Nowhere,
    /// As many bytes as a video has go through a pipe, and nothing is drawn.
    PipeAlone,
    Pipe,
    Files(&'static str),
}

pub fn rows(table: &mut Table, request: &BenchRequest, context: &Context) -> Result<(), Failure> {
    let size @ [width, height] = request.picture_size(context);
    let runner = Runner::new(request.job.clone(), context, Quality::new(context.draws_on_cpu()))?;
    // Enough frames that starting and ending the writers counts for little.
    let frames = if context.draws_on_cpu() { 12 } else { 180 };
    let mut film = Film { canvas: runner.canvas(size)?, runner, frames };
    for (name, sink) in [
        ("nowhere", Sink::Nowhere),
        ("pipe alone", Sink::PipeAlone),
        ("pipe", Sink::Pipe),
        ("png", Sink::Files("png")),
        ("jpg", Sink::Files("jpg")),
    ] {
        let row = json!({"part": "output", "to": name, "resolution": size});
        table.add(format!("output {name} {width}x{height}"), row, true, film.measure(sink))?;
    }
    Ok(())
}

struct Film {
    runner: Runner,
    canvas: Canvas,
    frames: usize,
}

impl Film {
    fn measure(&mut self, sink: Sink) -> Result<Figures, Failure> {
        let runs = (0..=RUNS).map(|_| self.seconds(sink)).collect::<Result<Vec<_>, _>>()?;
        let after_warming_up = runs[1..].iter().map(|seconds| seconds / self.frames as f64);
        Ok(vec![("frame_us", json!(Spread::of(after_warming_up)))])
    }

    fn seconds(&mut self, sink: Sink) -> Result<f64, Failure> {
        let ([width, height], frames) = (self.canvas.size(), self.frames);
        let frame_bytes = 3 * width as usize * height as usize;
        let folder = tempfile::tempdir().map_err(|error| write_error("a temporary folder", error))?;
        let start = Instant::now();
        let is_whole = match sink {
            Sink::Nowhere => {
                self.draw(None)?;
                true
            }
            Sink::Pipe => bytes_through_a_pipe(|pipe| self.draw(Some(Output::piped(pipe))))? > frames * frame_bytes,
            Sink::PipeAlone => {
                let frame = vec![1; frame_bytes];
                let send = |mut pipe: File| (0..frames).try_for_each(|_| pipe.write_all(&frame)).map_err(broken);
                bytes_through_a_pipe(send)? == frames * frame_bytes
            }
            Sink::Files(ending) => {
                self.draw(Some(Output::new(&folder.path().join(format!("%04d.{ending}")))?))?;
                folder.path().read_dir().is_ok_and(|files| files.count() == frames)
            }
        };
        if is_whole { Ok(start.elapsed().as_secs_f64()) } else { Err(wrong("some frames were not written")) }
    }

    fn draw(&mut self, mut output: Option<Output>) -> Result<(), Failure> {
        for _ in 0..self.frames {
            self.canvas.draw(|frame| self.runner.frame(1, frame))?;
            if let Some(output) = &mut output {
                self.runner.settle()?;
                output.write(self.canvas.picture()?)?;
            }
        }
        output.map(Output::finish).transpose()?;
        Ok(self.runner.finish()?)
    }
}

/// Counts what `send` writes, while another thread reads it as `cat` would.
fn bytes_through_a_pipe(send: impl FnOnce(File) -> Result<(), Failure>) -> Result<usize, Failure> {
    let (mut reader, writer) = io::pipe().map_err(broken)?;
    let drain = move || {
        let mut block = vec![0; 128 << 10];
        std::iter::from_fn(|| reader.read(&mut block).ok().filter(|&count| count > 0)).sum()
    };
    let reading = std::thread::Builder::new().spawn(drain).map_err(broken)?;
    send(widened(writer))?;
    Ok(reading.join().unwrap_or(0))
}

fn broken(error: io::Error) -> Failure {
    write_error("a pipe", error).into()
}
