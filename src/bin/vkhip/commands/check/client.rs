//! Sending questions to a child process, and starting another when one has died.

use serde::de::DeserializeOwned;
use vkhip::application::Child;

use super::outcome::{Abort, Outcome};
use super::request::{CheckRequest, child_timeout};
use crate::engine::{Hardware, ourselves};

pub struct Client {
    arguments: Vec<String>,
    timeout: std::time::Duration,
    /// The child that gave the last answer.
    child: Option<Child>,
}

impl Client {
    /// Makes a client. No child process starts until the first question.
    pub fn new(hardware: &Hardware, request: &CheckRequest) -> Self {
        let mut arguments = request.passed_on.clone();
        arguments.extend(hardware.device.as_ref().map(|device| format!("--device={device}")));
        Self { arguments, timeout: child_timeout(hardware), child: None }
    }

    /// Asks the child a question. If no answer comes, the error is a failed outcome that says how the child ended.
    pub fn ask<T: DeserializeOwned>(&mut self, question: &str) -> Result<T, Outcome> {
        self.try_to_ask(question).map_err(|how| {
            let abort = if how.starts_with("did not end") { Abort::Timeout } else { Abort::Error };
            Outcome::fail(format!("the child process {how}"), abort)
        })
    }

    /// The error's text completes a sentence that starts with "the child process".
    fn try_to_ask<T: DeserializeOwned>(&mut self, question: &str) -> Result<T, String> {
        let mut child = match self.child.take() {
            Some(child) => child,
            None => Child::start(ourselves().arg("probe").args(&self.arguments))?,
        };
        let text = child.ask(question, self.timeout)?;
        let answer =
            serde_json::from_str(&text).map_err(|error| format!("gave an answer that cannot be read: {error}"))?;
        self.child = Some(child);
        Ok(answer)
    }

    /// Ends the child, whose driver may be in any state.
    pub fn end_the_child(&mut self) {
        self.child = None;
    }
}
