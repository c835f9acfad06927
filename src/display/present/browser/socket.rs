//! One page's WebSocket, with a thread for each direction. No other thread waits for the page, and an error ends only these two.

use std::error::Error;
use std::io::ErrorKind::{TimedOut, WouldBlock};
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::hub::{Hub, PageId};
use super::message::{FromPage, ToPage};

/// The size limit of a message from a page.
const MOST_BYTES: usize = 256;

/// A page that is silent for this long is pinged, and after as long again it is dropped. Even a hidden tab answers pings.
const SILENCE: Duration = Duration::from_secs(30);

/// How long to wait for our reply to a page's close frame to be sent.
const TO_SAY_GOODBYE: Duration = Duration::from_secs(1);

pub fn run_socket(stream: &TcpStream, hub: &Hub, page: PageId) {
    let finish = |outcome: Result<(), Box<dyn Error>>| {
        outcome.unwrap_or_else(|error| log::debug!("a page has gone: {error}"));
        // Leaving the hub ends the sending thread, and shutting down the socket ends the receiving one.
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

/// A stream that discards writes. tungstenite answers a ping on the socket that read it, which would corrupt a frame that the
/// other thread is sending.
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
