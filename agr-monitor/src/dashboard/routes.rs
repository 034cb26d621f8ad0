//! What each path gives. None of them names a file on disk.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Router, middleware};

use super::address::{Address, Screen};
use super::desk::Desk;
use super::guard::{self, Guard};
use super::scene::{Scene, Setting};
use super::{frame, screens};
use crate::archive::{Archive, Error};
use crate::render;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const SVG: &str = "image/svg+xml";

pub fn router(desk: Desk, guard: Guard) -> Router {
    let add_slash = async |Path(token): Path<String>| Redirect::temporary(&format!("/{token}/"));
    Router::new()
        .route("/{token}", get(add_slash))
        .route("/{token}/", get(answer))
        .route("/{token}/{name}", get(answer))
        .layer(middleware::from_fn_with_state(guard, guard::check))
        .with_state(desk)
}

async fn answer(State(desk): State<Desk>, uri: Uri, headers: HeaderMap) -> Response {
    let name = uri.path().rsplit('/').next().unwrap_or_default();
    if let Some(asset) = asset(name) {
        return asset;
    }
    let (screen, download) = match name {
        "state.xml" => (Some(Screen::Overview), Some(Download::Xml)),
        "state.json" => (Some(Screen::Overview), Some(Download::Json)),
        "sequence.svg" => (Some(Screen::Sequence), Some(Download::Sequence)),
        "graph.svg" => (Some(Screen::Graph), Some(Download::Graph)),
        _ => (Screen::at(name), None),
    };
    let Some(screen) = screen else {
        return (StatusCode::NOT_FOUND, "no such page\n").into_response();
    };
    let address = Address::parse(screen, uri.query().unwrap_or_default());
    let setting = if desk.is_in_host {
        Setting::Host
    } else {
        Setting::File
    };
    let query = move |archive: &Archive| {
        let scene = Scene::new(archive, address, setting);
        let seen = headers.get(header::IF_NONE_MATCH);
        match download {
            Some(download) => download.of(&scene),
            None if seen.is_some_and(|seen| *seen == scene.version()) => {
                Ok(StatusCode::NOT_MODIFIED.into_response())
            }
            None => Ok(Html(frame::page(&scene).into_string()).into_response()),
        }
    };
    desk.ask(query).await.unwrap_or_else(|why| {
        (
            StatusCode::INTERNAL_SERVER_ERROR,
            Html(frame::failure(&why).into_string()),
        )
            .into_response()
    })
}

fn asset(name: &str) -> Option<Response> {
    let (kind, text) = match name {
        "style.css" => ("text/css; charset=utf-8", frame::stylesheet()),
        "icon.svg" => (SVG, include_str!("assets/icon.svg").into()),
        "main.js" => (SCRIPT, include_str!("assets/main.js").into()),
        "page.js" => (SCRIPT, include_str!("assets/page.js").into()),
        "morph.js" => (SCRIPT, include_str!("assets/morph.js").into()),
        "hold.js" => (SCRIPT, include_str!("assets/hold.js").into()),
        "canvas.js" => (SCRIPT, include_str!("assets/canvas.js").into()),
        _ => return None,
    };
    Some(([(header::CONTENT_TYPE, kind)], text).into_response())
}

#[derive(Clone, Copy)]
enum Download {
    Xml,
    Json,
    Sequence,
    Graph,
}

impl Download {
    fn of(self, scene: &Scene<'_>) -> Result<Response, Error> {
        let state = || scene.archive.state(&Default::default(), scene.at_ns);
        let mut bytes = Vec::new();
        let kind = match self {
            Self::Xml => render::xml(&mut bytes, &state()?).map(|()| "application/xml")?,
            Self::Json => render::json(&mut bytes, &state()?).map(|()| "application/json")?,
            Self::Sequence => {
                bytes = screens::sequence::file(scene)?.into();
                SVG
            }
            Self::Graph => {
                bytes = screens::graph::file(scene)?.into();
                SVG
            }
        };
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_DISPOSITION, "attachment"),
        ];
        Ok((headers, bytes).into_response())
    }
}
