//! Finds the dashboard a port on the loopback interface.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use super::Error;

const FIRST_PORT: u16 = 7470;
/// How many ports to try in turn before the system is asked for any.
const PORTS_TRIED: u16 = 100;

/// Listens on `address`, or else on the next free port.
pub fn listen(address: Option<&str>) -> Result<TcpListener, Error> {
    match address {
        Some(text) => bind(parse(text)?),
        None => (FIRST_PORT..FIRST_PORT + PORTS_TRIED)
            .find_map(|port| bind(loopback(port)).ok())
            .map_or_else(|| bind(loopback(0)), Ok),
    }
}

fn bind(address: SocketAddr) -> Result<TcpListener, Error> {
    TcpListener::bind(address).map_err(|source| Error::Listen { address, source })
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// No name is looked up: a resolver can hang, or answer with another machine.
fn parse(text: &str) -> Result<SocketAddr, Error> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':'));
    let address = match port.unwrap_or(text).parse() {
        Ok(port) => loopback(port),
        Err(_) => text.parse().map_err(|_| Error::Address(text.into()))?,
    };
    match address.ip().is_loopback() {
        true => Ok(address),
        false => Err(Error::NotLoopback(address)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_addresses_parse() {
        for text in ["8000", ":8000", "localhost:8000", "127.0.0.1:8000"] {
            assert_eq!(parse(text).unwrap().to_string(), "127.0.0.1:8000");
        }
        assert_eq!(parse("[::1]:0").unwrap().to_string(), "[::1]:0");
        for text in ["0.0.0.0:80", "[::]:80", "192.0.2.1:80"] {
            assert!(matches!(parse(text), Err(Error::NotLoopback(_))), "{text}");
        }
        for text in ["", "on", "65536", "example.test:80", "127.0.0.1"] {
            assert!(matches!(parse(text), Err(Error::Address(_))), "{text}");
        }
    }
}
