//! Presenting in a browser. Frames are drawn as usual, and only their pixels are sent.
//!
//! | File | Its job |
//! |---|---|
//! | `http_server.rs` | listening, and letting in only whoever has the token |
//! | `socket.rs` | one page's WebSocket, with a thread for each direction |
//! | `message.rs` | what the two sides say |
//! | `hub.rs`, `pacing.rs` | what windows and pages know of each other, and what a page is sent next |
//! | `remote.rs` | a window's side |
//! | `page.html`, `page.js` | the page |

mod http_server;
mod hub;
mod message;
mod pacing;
mod remote;
mod socket;

use std::fmt;
use std::sync::{Arc, Mutex};

use hub::Hub;
pub use remote::Remote;

use crate::util::lock;
use crate::{Error, Result};

/// The server, which once started lasts as long as the process.
static SERVER: Mutex<Option<(Address, Arc<Hub>)>> = Mutex::new(None);

/// Where the windows are served. `Display` gives two lines for the user: the URL, and the command for an SSH tunnel to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    port: u16,
    token: String,
}

impl Address {
    /// The port, which is on loopback only.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The URL to open. Anyone who has it can see and use the windows.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let port = self.port;
        let host = sysinfo::System::host_name().unwrap_or("HOST".into());
        let user = std::env::var("USER").map_or(String::new(), |user| format!("{user}@"));
        writeln!(f, "open {}", self.url())?;
        write!(f, "on another machine, first run: ssh -L {port}:127.0.0.1:{port} {user}{host}")
    }
}

/// From now on, each [`Window`](crate::display::Window) that opens is shown in a browser. It needs the Cargo feature `browser`.
///
/// Port 0 takes a free one. Calling it again gives the same address. No display and no event loop are needed, so this also
/// suits a program that has an event loop of its own.
///
/// A window takes the size of its place on the page. While no page is open it is [hidden](crate::display::Window::is_hidden).
pub fn serve(port: u16) -> Result<Address> {
    let mut server = lock(&SERVER);
    match &*server {
        Some((address, _)) if [0, address.port].contains(&port) => Ok(address.clone()),
        Some((address, _)) => {
            let cause = format!("the windows are already served on port {}", address.port);
            Err(Error::invalid(cause, "ask for that port, or for 0"))
        }
        None => {
            let hub = Arc::<Hub>::default();
            let address = http_server::open(port, hub.clone())?;
            Ok(server.insert((address, hub)).0.clone())
        }
    }
}

pub fn is_serving() -> bool {
    lock(&SERVER).is_some()
}

fn hub() -> Option<Arc<Hub>> {
    lock(&SERVER).as_ref().map(|(_, hub)| hub.clone())
}
