//! A double click on Windows opens a console that closes with the program, and would take an error with it.

use std::io::IsTerminal;

use super::tell;

/// Waits for Enter, if the console is about to close.
pub fn keep_the_console_open() {
    if is_alone_in_its_console() && std::io::stdin().is_terminal() {
        tell("Press Enter to close this window.");
        let _ = std::io::stdin().read_line(&mut String::new());
    }
}

/// Calls [`keep_the_console_open`] if it is dropped during a panic.
pub struct KeepOpenOnPanic;

impl Drop for KeepOpenOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            keep_the_console_open();
        }
    }
}

/// A shell that started the program would be in the console too.
#[cfg(windows)]
fn is_alone_in_its_console() -> bool {
    unsafe extern "system" {
        fn GetConsoleProcessList(processes: *mut u32, room: u32) -> u32;
    }
    let mut processes = [0; 2];
    // SAFETY: the declaration matches kernel32's function, and the list has room for the two entries that the call may write.
    unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 }
}

#[cfg(not(windows))]
fn is_alone_in_its_console() -> bool {
    false
}
