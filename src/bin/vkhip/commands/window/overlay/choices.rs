//! The plumbing: the rows of choices, what each means, and which of them this machine lacks.

use std::collections::BTreeSet;

use vkhip::{Context, Memory, SyncMode};

use crate::commands::window::action::Action;
use crate::commands::window::scene_state::SceneState;
use crate::engine::{Machine, Sabotage, Sizing};
use crate::scenes::Precision;

pub struct ChoiceRow {
    pub label: &'static str,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub name: String,
    pub about: String,
    pub action: Action,
    pub current: bool,
    /// Why this machine cannot use this choice.
    pub objection: Option<String>,
}

/// Builds the rows of choices. This asks the driver for its free memory, so do not call it for every picture.
pub fn rows(state: &SceneState, context: &Context) -> Vec<ChoiceRow> {
    let row = |label, actions: Vec<Action>| {
        let choice = |action: Action| {
            let (name, about) = describe(&action);
            let current = state.has(&action);
            let objection = objection(&action, state, context).filter(|_| !current);
            Choice { name, about, action, current, objection }
        };
        ChoiceRow { label, choices: actions.into_iter().map(choice).collect() }
    };
    // The usual values, and whatever the command line gave.
    let with = |usual: &[usize], current: usize| BTreeSet::from_iter([usual, &[current]].concat()).into_iter();
    let Sizing { size, slots, .. } = state.runner.sizing;
    let sizes = &state.runner.job.scene.sizes;
    let sizes = if context.computes_on_cpu() { sizes.offered_on_cpu } else { sizes.offered_on_gpu };
    let sabotages = [None].into_iter().chain(Sabotage::ALL.iter().copied().map(Some));
    // The sizes come last. Their number changes with the scene, and would move any row below them.
    vec![
        row("Matmul", Precision::ALL.iter().copied().map(Action::Precision).collect()),
        row("Sync", SyncMode::ALL.iter().copied().map(Action::Sync).collect()),
        row("Memory", Memory::ALL.iter().copied().map(Action::Memory).collect()),
        row("Slots", with(&[1, 2, 3, 4, 8], slots).map(Action::Slots).collect()),
        row("Break it", sabotages.map(Action::Break).collect()),
        row("Grid", with(sizes, size).map(Action::Size).collect()),
    ]
}

fn objection(action: &Action, state: &SceneState, context: &Context) -> Option<String> {
    let runner = &state.runner;
    let possible = match *action {
        Action::Sync(sync) => context.check_sync(sync).map_err(Into::into),
        Action::Memory(Memory::Shared) => context.check_memory(Memory::Shared).map_err(Into::into),
        Action::Break(Some(sabotage)) => sabotage.check_has_effect(runner.ring()),
        Action::Break(None) => Ok(()),
        _ => Sizing::new(&action.applied_to(&runner.job), context).map(drop),
    };
    possible.err().map(|error| format!("Not here: {}.", error.parts().0))
}

/// A choice's name, and its tooltip.
fn describe(action: &Action) -> (String, String) {
    let said = |name: &dyn ToString, about: &str| (name.to_string(), about.to_owned());
    match *action {
        Action::Size(size) => said(&size, &format!("Start again on a grid of {size} cells a side.")),
        Action::Precision(precision) => said(
            &precision,
            match precision {
                Precision::F32 => "Multiply 32-bit floats: the most exact, and the slowest on a GPU.",
                Precision::Tf32 => "Multiply floats cut to 11 bits of precision, on the GPU's matrix units.",
                Precision::F16 => "Multiply 16-bit floats, and sum in 32: fast on a GPU, and good to three digits.",
                Precision::Bf16 => "Multiply 16-bit floats of wide range, and sum in 32: good to two digits.",
            },
        ),
        Action::Sync(sync) => said(
            &sync,
            match sync {
                SyncMode::Timeline => "The two sides wait for each other on the GPU, by shared semaphores that count.",
                SyncMode::Binary => {
                    "The two sides wait for each other on the GPU, by a pair of shared semaphores a slot."
                }
                SyncMode::Bridge => "No semaphore is shared. A thread passes each side's signals on to the other.",
                _ => {
                    "The program itself waits for one side before it starts the other. It always works, and is slowest."
                }
            },
        ),
        Action::Memory(Memory::Shared) => said(&"shared", "Both sides use one allocation. Nothing is copied."),
        Action::Memory(memory) => {
            said(&memory, "Each side has its own memory, and every frame is copied through the host.")
        }
        Action::Slots(1) => said(&1, "One buffer: each side rests while the other works."),
        Action::Slots(slots) => {
            said(&slots, &format!("{slots} buffers go round: one is computed while another is drawn."))
        }
        Action::Break(Some(sabotage)) => said(
            &sabotage,
            &format!("{}. The test card takes over, and turns red where it reads a wrong value.", sabotage.about()),
        ),
        _ => said(&"off", "Hand every frame over properly, and go back to the scene."),
    }
}
