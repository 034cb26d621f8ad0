//! The attributes of agr. Use them through `agr_core` and `agr_monitor`.
//!
//! Each attribute has a module that parses and validates its arguments. `item` parses what it sits
//! on, and `expand` rewrites one function around the advice that the attribute chose.

mod action;
mod actor;
mod agent;
mod arguments;
mod aspect;
mod entry_point;
mod expand;
mod item;
mod message;
mod pattern;
mod pointcut;
mod test_case;

use proc_macro::TokenStream;

/// Records each call of a function in the log of the agent that makes it, with its outcome.
///
/// It goes on a function, or on an `impl`, a `trait` or an inline `mod` to cover every function there.
///
/// | Argument | Effect |
/// |---|---|
/// | `args`, `args(a, b)` | Records all arguments but `self`, or those named, by `Debug` |
/// | `result` | Records the value returned, by `Debug`; of a `Result`, only the `Ok` value |
/// | `error` | Records the `Err` value, by `Display`, else `Debug` |
/// | `include("get_*")`, `exclude("Cache::*")` | Chooses among the functions covered, by name |
/// | `skip` | Leaves this item out of an enclosing `#[action]` |
/// | `crate = path` | Where agr-core is, if it is not a direct dependency |
#[proc_macro_attribute]
pub fn action(arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(action::expand, arguments, item)
}

/// Records the phases of an agent: the methods `activate`, `live` and `end` of the `impl` below.
///
/// On an `async fn`, it makes each call an agent. On the `impl`s of a kameo, ractor or actix actor,
/// it makes the actor an agent, and records the messages that it handles.
///
/// `#[agent(error)]` also records the text of an error that a phase returns. `crate = path` says
/// where agr-core is, if it is not a direct dependency.
#[proc_macro_attribute]
pub fn agent(arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(agent::expand, arguments, item)
}

/// What `#[agent]` puts on each method of another framework's actor.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn actor_method(arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(actor::expand_method, arguments, item)
}

/// Marks a primitive of a platform, whose records name the line that called it.
///
/// `#[pointcut(send, peer = to, message = mail.id)]` records each call, with no change to the body.
/// A `send` or `request` is recorded before the body, and followed by a `refuse` if that fails. Other
/// kinds are recorded after it, and their fields may use `result`, a reference to the returned value.
///
/// `#[pointcut(send as point)]` only binds `point`, and the body calls `commit!` where it chooses.
///
/// `crate = path` says where agr-core is, if it is not a direct dependency.
#[proc_macro_attribute]
pub fn pointcut(arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(pointcut::expand, arguments, item)
}

/// Declares advice: the functions `before`, `around` and `after` of the `impl` below.
///
/// The first argument is the pointcut, as in `#[aspect(kind(send, request) and not role("guest"))]`.
/// Its terms are `kind`, `name`, `module`, `agent`, `group`, `role`, `peer_role` and `label`.
///
/// | Argument | Effect |
/// |---|---|
/// | `precedence = 10` | A higher one begins earlier and ends later. The default is 0 |
/// | `explicit` | The advice may take `&self`, and applies once a value is given to `aspect::register` |
/// | `crate = path` | Where agr-core is, if it is not a direct dependency |
#[proc_macro_attribute]
pub fn aspect(arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(aspect::expand, arguments, item)
}

/// Makes a test with a monitor of its own, which it may take as `monitor: &TestMonitor`.
///
/// An `async fn` gets a tokio runtime, with the arguments of `#[tokio::test]`: `start_paused`,
/// `flavor = "multi_thread"`, `worker_threads = 4`. If the test fails, its conversation is printed.
/// `crate = path` says where agr-monitor is, if it is not a direct dependency.
#[proc_macro_attribute]
pub fn test(arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(test_case::expand, arguments, item)
}

/// Starts the monitor with the program, and seals the recording when `main` returns or unwinds.
///
/// It goes above or below `#[tokio::main]`, or on a plain `main`. `summary` prints a summary at exit.
/// `crate = path` says where agr-monitor is, if it is not a direct dependency.
#[proc_macro_attribute]
pub fn main(arguments: TokenStream, item: TokenStream) -> TokenStream {
    apply(entry_point::expand, arguments, item)
}

/// Makes a type a message, labelled `Type` or `Type::Variant`.
///
/// No content is recorded, except fields under `#[message(show)]`, which goes on a field, a variant
/// or the type. `#[message(crate = path)]` says where agr-core is, if it is not a direct dependency.
#[proc_macro_derive(Message, attributes(message))]
pub fn message(item: TokenStream) -> TokenStream {
    message::expand(&syn::parse_macro_input!(item)).into()
}

/// On an error the item is emitted as written, so that one mistake gives one diagnostic.
fn apply(
    expand: fn(
        proc_macro2::TokenStream,
        proc_macro2::TokenStream,
    ) -> syn::Result<proc_macro2::TokenStream>,
    arguments: TokenStream,
    item: TokenStream,
) -> TokenStream {
    match expand(arguments.into(), item.clone().into()) {
        Ok(expansion) => expansion.into(),
        Err(error) => [error.into_compile_error().into(), item]
            .into_iter()
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    /// After a change, `TRYBUILD=overwrite cargo test -p agr-macros` rewrites the expected errors.
    #[test]
    fn each_misuse_gives_one_error() {
        trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
    }
}
