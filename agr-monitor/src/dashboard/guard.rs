//! Who may see the dashboard, and what a browser may do with it.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Error;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Knows the secret first segment of every path. A cookie would not do: browsers send those to
/// every port of a host.
#[derive(Clone, Copy)]
pub struct Guard {
    /// `Hash` compares in constant time.
    token_hash: blake3::Hash,
}

impl Guard {
    /// A guard, and its new token of 128 random bits.
    pub fn new() -> Result<(Self, String), Error> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| Error::Start(std::io::Error::other(error)))?;
        let token = format!("{:032x}", u128::from_le_bytes(bytes));
        let token_hash = blake3::hash(token.as_bytes());
        Ok((Self { token_hash }, token))
    }

    fn refusal(&self, request: &Request) -> Option<Response> {
        let host = request.headers().get(header::HOST);
        let token = request.uri().path().split('/').nth(1).unwrap_or_default();
        let refusal = if !host.is_some_and(is_loopback) {
            let why = "the dashboard answers only to localhost and loopback addresses\n";
            (StatusCode::FORBIDDEN, why).into_response()
        } else if blake3::hash(token.as_bytes()) != self.token_hash {
            let why = "open the whole address that the program printed; it changes with each run\n";
            (StatusCode::FORBIDDEN, why).into_response()
        } else if !matches!(*request.method(), Method::GET | Method::HEAD) {
            let (allow, why) = (
                [(header::ALLOW, "GET, HEAD")],
                "the dashboard is read-only\n",
            );
            (StatusCode::METHOD_NOT_ALLOWED, allow, why).into_response()
        } else {
            return None;
        };
        Some(refusal)
    }
}

/// Runs before every route.
pub async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}

/// A page whose name was made to resolve to this machine still sends that name.
/// Any port will do, since a tunnel changes it.
fn is_loopback(host: &HeaderValue) -> bool {
    Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
