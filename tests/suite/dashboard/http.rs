//! HTTP by hand, so that a test chooses every byte.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// A dashboard's address, taken apart.
pub struct Site {
    pub host: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Site {
    pub fn at(url: &str) -> Self {
        let parts: Vec<_> = url.split('/').collect();
        Self {
            host: parts[2].into(),
            token: parts[3].into(),
        }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        stream
    }

    pub fn get(&self, page: &str) -> Answer {
        self.send(
            &format!("GET /{}/{page}", self.token),
            &format!("Host: {}\r\n", self.host),
        )
    }

    pub fn send(&self, request: &str, headers: &str) -> Answer {
        let (mut stream, mut text) = (self.connect(), String::new());
        stream
            .write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n").as_bytes())
            .unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer {
            status: head[9..12].parse().unwrap(),
            head: head.into(),
            body: body.into(),
        }
    }
}
