//! `#[agr_monitor::test]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, LitBool, LitInt, LitStr, Result, Token, parse_quote};

use crate::arguments::CratePath;
use crate::expand::{local, refuse_const};
use crate::item::{Item, has_attribute};

/// The choices that `#[tokio::test]` has, under its names.
#[derive(Default)]
struct Runtime {
    flavor: Option<LitStr>,
    worker_threads: Option<LitInt>,
    start_paused: bool,
}

pub fn expand(arguments: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let (mut monitor, mut runtime) = (CratePath::MONITOR, Runtime::default());
    let known = "`flavor = \"multi_thread\"`, `worker_threads = number`, `start_paused`";
    monitor.parse_among(arguments, known, |name, meta| {
        match name {
            "flavor" => runtime.flavor = Some(meta.value()?.parse()?),
            "worker_threads" => runtime.worker_threads = Some(meta.value()?.parse()?),
            "start_paused" => {
                runtime.start_paused =
                    !meta.input.peek(Token![=]) || meta.value()?.parse::<LitBool>()?.value
            }
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let refuse = |message: &str| Err(Error::new(Span::call_site(), message));
    let Item::Function(mut function) = Item::whole(tokens) else {
        return refuse("`#[agr_monitor::test]` goes on a function");
    };
    refuse_const(&function)?;
    if has_attribute(&function.attributes, "test") {
        return refuse("this makes the test and its runtime; remove the other `test` attribute");
    }
    if let Some(extra) = function.signature.inputs.iter().nth(1) {
        return Err(Error::new_spanned(
            extra,
            "a test takes `monitor: &TestMonitor`, or nothing",
        ));
    }
    let is_async = function.signature.asyncness.is_some();
    if !is_async
        && (runtime.flavor.is_some() || runtime.worker_threads.is_some() || runtime.start_paused)
    {
        return refuse("only an `async fn` gets a runtime; add `async`, or remove these arguments");
    }

    let [test, entered, tasks, report] = ["__test", "_entered", "__runtime", "__report"].map(local);
    let (signature, block) = (function.signature.clone(), function.block());
    let (name, argument) = (
        &signature.ident,
        signature.inputs.first().map(|_| quote!(&#test)),
    );
    let (mut start, mut run) = (None, quote!(#name(#argument)));
    if is_async {
        let builder = runtime.builder()?;
        start = Some(quote! {
            let #tasks = #builder
                .enable_all()
                .on_thread_start(#test.on_thread_start())
                .on_thread_stop(#monitor::testing::TestMonitor::on_thread_stop)
                .build()
                .expect("cannot build the test's runtime");
        });
        run = quote!(#tasks.block_on(#run));
    }
    // The report drops first, so it shows the run as the test left it, before its tasks are dropped.
    function.statements = quote! {
        #signature #block
        let #test = #monitor::testing::TestMonitor::start();
        let #entered = #test.enter();
        #start
        let #report = #test.report_failure();
        #report.judge(#run)
    };
    function.signature.asyncness = None;
    function.signature.inputs.clear();
    function
        .attributes
        .push(parse_quote!(#[::core::prelude::v1::test]));
    Ok(function.into_token_stream())
}

impl Runtime {
    fn builder(&self) -> Result<TokenStream> {
        let tokio = CratePath::TOKIO;
        let is_threaded = match (&self.flavor, &self.worker_threads) {
            (None, workers) => workers.is_some(),
            (Some(flavor), _) if flavor.value() == "multi_thread" => true,
            (Some(flavor), None) if flavor.value() == "current_thread" => false,
            (Some(flavor), workers) => {
                let or_else = if workers.is_none() {
                    " or \"current_thread\""
                } else {
                    ", which `worker_threads` needs"
                };
                return Err(Error::new(
                    flavor.span(),
                    format!("expected \"multi_thread\"{or_else}"),
                ));
            }
        };
        if !is_threaded {
            let pause = self.start_paused.then(|| quote!(.start_paused(true)));
            return Ok(quote!(#tokio::runtime::Builder::new_current_thread() #pause));
        }
        if self.start_paused {
            let message =
                "tokio pauses its clock on one thread only; remove `start_paused`, or the threads";
            return Err(Error::new(Span::call_site(), message));
        }
        if let Some(count) = &self.worker_threads
            && count.base10_parse::<usize>()? == 0
        {
            return Err(Error::new(
                count.span(),
                "a runtime needs at least one worker",
            ));
        }
        let workers = self.worker_threads.iter();
        Ok(quote!(#tokio::runtime::Builder::new_multi_thread() #(.worker_threads(#workers))*))
    }
}
