//! Creating and destroying, over and over, with file descriptors and memory back where they began.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use vkhip::hip::{Buffer, Event, Stream};
use vkhip::{Context, Memory, Result, Ring, RingDesc, SyncMode, application};

use super::outcome::Outcome;

const ROUNDS: usize = 200;
/// A buffer is 2 MiB, so that leaking one in each round of any one mode stands out from other programs' allocations.
const WORDS: usize = 1 << 19;
const MOST_BYTES: u64 = 32 << 20;

/// This process's resident memory and open files. Some systems do not count the files.
fn usage() -> (u64, Option<usize>) {
    let (mut system, Ok(us)) = (System::new(), sysinfo::get_current_pid()) else { return (0, None) };
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[us]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    system.process(us).map_or((0, None), |process| (process.memory(), process.open_files()))
}

/// The process's own memory, and all that is in use on the GPU, if there is one.
pub fn memory_in_use(context: &Context) -> Result<u64> {
    let info = context.hip().info();
    let on_gpu = if info.is_gpu() { info.memory_bytes.saturating_sub(context.hip().free_memory()?) } else { 0 };
    Ok(usage().0 + on_gpu)
}

pub fn check(context: &Context) -> Result<Outcome> {
    let syncs: Vec<_> = SyncMode::ALL.iter().filter(|&&sync| context.check_sync(sync).is_ok()).collect();
    let round = |round: usize| {
        // Most rounds use shared memory, which has handles that could leak.
        let memory = (round % 5 == 4).then_some(Memory::Staged);
        let stream = Stream::new(context.hip())?;
        let desc = RingDesc::new(WORDS).slots(1).memory(memory);
        let mut ring = Ring::<u32>::new(context, &stream, &desc.sync(*syncs[round % syncs.len()]))?;
        let buffer = Buffer::new(context.hip(), WORDS)?;
        let turn = ring.stream_turn()?;
        stream.fill(&buffer, round as u32 + 1)?;
        stream.copy(turn.slice(), &buffer)?;
        turn.hand_over()?;
        application::answer("");
        Event::new().record(&stream)?;
        Ok(ring)
    };
    // Warm up, since drivers make their pools and threads on first use. Check the data too, since a driver that does nothing leaks
    // nothing.
    for number in 0..20 {
        if round(number)?.vulkan_turn()?.read()?.iter().any(|&word| word != number as u32 + 1) {
            return Ok(Outcome::judge(
                false,
                "Vulkan did not read what the stream wrote, so a count would show nothing".into(),
            ));
        }
    }
    if usage().0 == 0 {
        return Ok(Outcome::unsupported("this system does not say how much memory a process uses"));
    }

    let attempt = || {
        let (bytes, files) = (memory_in_use(context)?, usage().1);
        (0..ROUNDS).try_for_each(|number| round(number).map(drop))?;
        let bytes = memory_in_use(context)?.saturating_sub(bytes);
        let files = usage().1.zip(files).map(|(after, before)| after.saturating_sub(before));
        let counted = files.map_or("files not counted".into(), |files| format!("{files} more open files"));
        let detail =
            format!("after {ROUNDS} rounds: {counted}, {:.1} MiB more memory", bytes as f64 / f64::from(1 << 20));
        Result::<_>::Ok((bytes <= MOST_BYTES && files.unwrap_or(0) == 0, detail))
    };
    // Another program may have allocated meanwhile. A leak shows both times.
    let (passed, detail) = attempt().and_then(|first| if first.0 { Ok(first) } else { attempt() })?;
    Ok(Outcome::judge(passed, detail))
}
