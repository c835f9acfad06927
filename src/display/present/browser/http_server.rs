//! Listening on loopback, and answering each request: with the page, with a WebSocket, or with a refusal.
//!
//! Other users of the machine can reach the port, so every request needs the token. Other sites in the user's own browser can
//! reach it too, so a request must come from our own page, under a name that means this machine.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tungstenite::handshake::headers::MAX_HEADERS;
use tungstenite::handshake::machine::TryParse;
use tungstenite::handshake::server::{Request, create_response, write_response};
use tungstenite::http::uri::Authority;
use tungstenite::http::{Response, StatusCode, header};

use super::hub::Hub;
use super::{Address, socket};
use crate::display::fork::Uninherited;
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

const PAGE: &str =
    concat!(include_str!("page.html"), "<script type=\"module\">\n", include_str!("page.js"), "</script>\n");
/// The content security policy: the page may load nothing, connect only to this server, and not be framed by another page.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; \
    connect-src 'self'; frame-ancestors 'none'";

/// How many requests may be arriving at once, how long each may take, and how large it may be.
const MOST_ARRIVING: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(5);
const MOST_BYTES: usize = 32 << 10;

struct HttpServer {
    token: String,
    hub: Arc<Hub>,
    /// The connections whose requests have not been read, the oldest first.
    arriving: Mutex<VecDeque<Connection>>,
}

type Connection = Arc<Uninherited<TcpStream>>;

type Refusal = (StatusCode, String);

pub fn open(port: u16, hub: Arc<Hub>) -> Result<Address> {
    let failed = |error: io::Error| {
        Error::new(
            ErrorKind::Io,
            format!("cannot listen on port {port}: {error}"),
            "use another port, or 0 for a free one",
        )
    };
    let listener = Uninherited::new(TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?);
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| failed(io::Error::other(error.to_string())))?;
    let token = format!("{:032x}", u128::from_ne_bytes(secret));
    let address = Address { port: listener.local_addr().map_err(failed)?.port(), token: token.clone() };

    let http_server = Arc::new(HttpServer { token, hub, arriving: Mutex::default() });
    let thread = std::thread::Builder::new().name("vkhip server".into());
    thread.spawn(move || listen(&listener, &http_server)).map_err(Error::no_thread)?;
    Ok(address)
}

fn listen(listener: &TcpListener, http_server: &Arc<HttpServer>) {
    loop {
        let Ok((stream, _)) = listener.accept() else {
            // The process may be out of descriptors for a while.
            std::thread::sleep(Duration::from_millis(100));
            continue;
        };
        let http_server = http_server.clone();
        let stream = Arc::new(Uninherited::new(stream));
        http_server.make_room_for(&stream);
        let answer = move || {
            let request = read_request(&stream);
            lock(&http_server.arriving).retain(|other| !Arc::ptr_eq(other, &stream));
            let Some(request) = request.transpose() else { return };
            if let Err(refusal) = request.and_then(|request| http_server.answer(&request, &stream)) {
                refuse(&stream, refusal);
            }
        };
        // If no thread can be started, the connection goes unanswered.
        let _ = std::thread::Builder::new().name("vkhip page".into()).spawn(answer);
    }
}

/// Reads one request, or returns `None` if no byte came. Chrome opens a spare connection, and would take a refusal sent there as
/// the answer to its next request.
fn read_request(mut stream: &TcpStream) -> Result<Option<Request>, Refusal> {
    let bad = || {
        let limits = format!("{MOST_BYTES} bytes and {MAX_HEADERS} headers at most, within {TIMEOUT:?}");
        (StatusCode::BAD_REQUEST, format!("Send a GET of HTTP/1.1, with {limits}."))
    };
    let mut bytes = vec![0; MOST_BYTES];
    let mut filled = 0;
    let deadline = Instant::now() + TIMEOUT;
    loop {
        let time_left = deadline.saturating_duration_since(Instant::now());
        match stream.set_read_timeout(Some(time_left)).and_then(|()| stream.read(&mut bytes[filled..])) {
            Ok(count) if count > 0 => filled += count,
            _ if filled == 0 => return Ok(None),
            _ => return Err(bad()),
        }
        if let Some((_, request)) = Request::try_parse(&bytes[..filled]).map_err(|_| bad())? {
            return Ok(Some(request));
        }
    }
}

impl HttpServer {
    /// Registers a new connection. Past the limit the oldest is shut down, so that silent connections cannot
    /// keep out whoever has the token.
    fn make_room_for(&self, connection: &Connection) {
        let mut arriving = lock(&self.arriving);
        arriving.push_back(connection.clone());
        if arriving.len() > MOST_ARRIVING {
            let _ = arriving.pop_front().map(|oldest| oldest.shutdown(Shutdown::Read));
        }
    }

    fn answer(&self, request: &Request, stream: &TcpStream) -> Result<(), Refusal> {
        if !is_from_our_page(request) {
            return Err((StatusCode::FORBIDDEN, "Open this at 127.0.0.1 or localhost, and from no other site.".into()));
        }
        if !self.has_the_token(request) {
            return Err((StatusCode::FORBIDDEN, "Open the address that the program printed, with its token.".into()));
        }
        match request.uri().path() {
            "/" => respond(stream, StatusCode::OK, "text/html; charset=utf-8", PAGE),
            "/socket" => {
                let response =
                    create_response(request).map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
                let page = self.hub.join().map_err(|reason| (StatusCode::SERVICE_UNAVAILABLE, reason))?;
                if write_response(stream, &response).is_ok() {
                    socket::run_socket(stream, &self.hub, page);
                }
                self.hub.leave(page);
            }
            _ => return Err((StatusCode::NOT_FOUND, "There is only one page.".into())),
        }
        Ok(())
    }

    fn has_the_token(&self, request: &Request) -> bool {
        // Editors and terminals that open a link may escape its equals sign.
        let query = request.uri().query().unwrap_or_default().to_ascii_lowercase().replace("%3d", "=");
        let given = query.split('&').find_map(|pair| pair.strip_prefix("token="));
        given.is_some_and(|given| constant_time_eq::constant_time_eq(given.as_bytes(), self.token.as_bytes()))
    }
}

/// Checks the `Host` and `Origin` headers. Any port is allowed, since a tunnel may change it. A site that points its own name at
/// 127.0.0.1 (DNS rebinding) is given away by that name.
fn is_from_our_page(request: &Request) -> bool {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host.filter(|host| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host())) else {
        return false;
    };
    request.headers().get_all(header::ORIGIN).iter().all(|origin| *origin == format!("http://{host}"))
}

fn refuse(stream: &TcpStream, (status, reason): Refusal) {
    respond(stream, status, "text/plain; charset=utf-8", &reason);
}

/// Sends a response. It fits the socket's buffer, so the write never blocks. Errors are ignored, since the client may have gone.
fn respond(mut stream: &TcpStream, status: StatusCode, kind: &str, body: &str) {
    let response = Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, kind)
        .header(header::CONTENT_LENGTH, body.len())
        .header(header::CONTENT_SECURITY_POLICY, POLICY)
        .header(header::CACHE_CONTROL, "no-store")
        .header(header::REFERRER_POLICY, "no-referrer")
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CONNECTION, "close");
    let mut bytes = Vec::new();
    if response.body(()).is_ok_and(|head| write_response(&mut bytes, &head).is_ok()) {
        let _ = stream.write_all(&[&bytes, body.as_bytes()].concat());
    }
}
