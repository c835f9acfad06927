//! One page's WebSocket. Only its two threads ever wait for that page, and whatever goes wrong ends only them.

use std::error::Error;
use std::io::ErrorKind::{TimedOut, WouldBlock};
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::hub::{Hub, PageId};
use super::message::{FromPage, ToPage};

/// The longest message from a page.
const MOST_BYTES: usize = 256;

/// A page that has said nothing for this long is pinged, and after as long again it is dropped. Even a hidden tab answers.
const SILENCE: Duration = Duration::from_secs(30);

/// How long the answer to a page's closing may take to be sent.
const TO_SAY_GOODBYE: Duration = Duration::from_secs(1);

pub fn run_socket(stream: &TcpStream, hub: &Hub, page: PageId) {
    let finish = |outcome: Result<(), Box<dyn Error>>| {
        outcome.unwrap_or_else(|error| log::debug!("a page has gone: {error}"));
        // Each of these ends one of the threads.
        hub.leave(page);
        let _ = stream.shutdown(Shutdown::Both);
    };
    std::thread::scope(|scope| {
        let sender = std::thread::Builder::new().name("vkhip frames".into());
        let sending = sender.spawn_scoped(scope, || finish(send(stream, hub, page)));
        finish(sending.map_err(Into::into).and_then(|_| receive(stream, hub, page)));
    });
}

fn receive(stream: &TcpStream, hub: &Hub, page: PageId) -> Result<(), Box<dyn Error>> {
    stream.set_read_timeout(Some(SILENCE))?;
    let limits = WebSocketConfig::default().max_message_size(Some(MOST_BYTES)).max_frame_size(Some(MOST_BYTES));
    let mut socket = WebSocket::from_raw_socket(ReadOnly(stream), Role::Server, Some(limits));
    loop {
        let message = match socket.read() {
            Err(tungstenite::Error::Io(error)) if matches!(error.kind(), WouldBlock | TimedOut) => {
                hub.post(page, ToPage::Ping);
                socket.read()
            }
            message => message,
        };
        match message? {
            Message::Text(text) => {
                let (window, said) = FromPage::parse(&text).ok_or_else(|| format!("it sent {:?}", text.as_str()))?;
                hub.handle_message(page, window, said);
            }
            Message::Ping(bytes) => _ = hub.post(page, ToPage::Pong(bytes)),
            Message::Pong(_) => {}
            Message::Close(reason) => {
                hub.post(page, ToPage::Goodbye(reason));
                hub.wait_for(TO_SAY_GOODBYE, |state| (!state.has_page(page)).then_some(()));
                return Ok(());
            }
            _ => return Ok(()),
        }
    }
}

fn send(stream: &TcpStream, hub: &Hub, page: PageId) -> Result<(), Box<dyn Error>> {
    stream.set_nodelay(true)?;
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, None);
    while socket.can_write()
        && let Some(next) = hub.next_for(page)
    {
        for message in next.encode()? {
            socket.write(message)?;
        }
        socket.flush()?;
    }
    Ok(())
}

/// The library answers a ping on the socket that read it. That would cut into a frame which the other thread is sending.
struct ReadOnly<'a>(&'a TcpStream);

impl Read for ReadOnly<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // A signal, such as a profiler's, interrupts a read that has a timeout.
        loop {
            match self.0.read(bytes) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

impl Write for ReadOnly<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
