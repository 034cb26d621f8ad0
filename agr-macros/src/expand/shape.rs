//! How a function delivers its value, as far as its text says.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Expr, GenericArgument, PathArguments, PathSegment, ReturnType, Signature, Stmt, Type,
    TypeParamBound, parse_quote,
};

use crate::item::{Function, are_inert, bare};

pub enum Shape {
    /// It returns its value.
    Plain(Output),
    /// An `async fn`.
    Async(Output),
    /// It returns `impl Future`, with this output.
    Future(Output),
    /// It returns this type, which is a `Pin<Box<dyn Future>>`.
    BoxedFuture(Output),
}

/// What we may know of a returned value.
#[derive(Clone)]
pub enum Output {
    /// Its type, with `_` for each `impl Trait` inside.
    Written(Box<Type>),
    /// The compiler knows the type.
    Inferred,
    /// `!` or a bare `impl Trait`: there is nothing to look at.
    Hidden,
}

impl Output {
    fn of(returned: &Type) -> Self {
        if matches!(bare(returned), Type::Never(_) | Type::ImplTrait(_)) {
            return Self::Hidden;
        }
        let mut written = Box::new(returned.clone());
        EraseImpl.visit_type_mut(&mut written);
        Self::Written(written)
    }

    pub fn written(&self) -> Option<&Type> {
        match self {
            Self::Written(written) => Some(written),
            _ => None,
        }
    }
}

struct EraseImpl;

impl VisitMut for EraseImpl {
    fn visit_type_mut(&mut self, of: &mut Type) {
        match of {
            Type::ImplTrait(_) => *of = parse_quote!(_),
            _ => visit_mut::visit_type_mut(self, of),
        }
    }
}

pub fn names_a_lifetime(of: &Type) -> bool {
    of.to_token_stream().to_string().contains('\'')
}

impl Shape {
    pub fn of(function: &Function) -> Self {
        let returned = returned(&function.signature);
        let output = Output::of(&returned);
        if function.signature.asyncness.is_some() {
            Self::Async(output)
        } else if let Type::ImplTrait(opaque) = bare(&returned)
            && let Some(output) = future_output(&opaque.bounds)
        {
            Self::Future(output)
        } else if is_boxed_future(&returned, &function.statements) {
            Self::BoxedFuture(output)
        } else {
            Self::Plain(output)
        }
    }
}

fn returned(signature: &Signature) -> Type {
    match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, returned) => (**returned).clone(),
    }
}

/// The type of the function's value, or its future's, if that can be written in full.
pub fn exact_output(function: &Function) -> Option<Type> {
    let (Shape::Plain(output) | Shape::Async(output) | Shape::Future(output)) = Shape::of(function)
    else {
        return None;
    };
    let written = output.written()?;
    super::parameters::mention(written.to_token_stream(), "_")
        .is_none()
        .then(|| written.clone())
}

/// Whether it is an `async fn` that would mean just the same if it returned `impl Future`.
pub fn is_plain_async(function: &Function) -> bool {
    function.signature.asyncness.is_some()
        && function.signature.abi.is_none()
        && are_inert(&function.attributes)
        && exact_output(function).is_some()
}

pub fn is_named_result(of: &Type) -> bool {
    last_segment(of).is_some_and(|last| last.ident.to_string().ends_with("Result"))
}

/// The return type, unless it is `!`.
pub fn nameable_output(signature: &Signature) -> Option<Type> {
    Some(returned(signature)).filter(|returned| !matches!(bare(returned), Type::Never(_)))
}

/// The output of a `Future` among `bounds`, if a wrapper around that future meets them all.
fn future_output<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Option<Output> {
    let mut output = None;
    for bound in bounds {
        let TypeParamBound::Trait(bound) = bound else {
            continue;
        };
        let last = bound.path.segments.last()?;
        match last.ident.to_string().as_str() {
            "Future" => {
                output = Some(match first_argument(last) {
                    Some(GenericArgument::AssocType(binding)) => Output::of(&binding.ty),
                    _ => Output::Hidden,
                })
            }
            "Send" | "Sync" | "Unpin" | "UnwindSafe" | "RefUnwindSafe" | "Sized" => {}
            _ => return None,
        }
    }
    output
}

fn is_boxed_future(returned: &Type, statements: &TokenStream) -> bool {
    let Some(name) = last_segment(returned) else {
        return false;
    };
    if let Some(pointer) = wrapped_in("Pin", returned) {
        let pointee = wrapped_in("Box", pointer).map(bare);
        return matches!(pointee, Some(Type::TraitObject(object)) if future_output(&object.bounds).is_some());
    }
    name.ident == "BoxFuture" || name.ident == "LocalBoxFuture" || ends_in_boxed_async(statements)
}

/// Whether the body's value is `Box::pin(async ..)` or `async { .. }.boxed()`, which gives an alias away.
fn ends_in_boxed_async(statements: &TokenStream) -> bool {
    let statements = Block::parse_within
        .parse2(statements.clone())
        .unwrap_or_default();
    match statements.last() {
        Some(Stmt::Expr(Expr::Call(call), None)) => {
            let Expr::Path(callee) = &*call.func else {
                return false;
            };
            let names = callee
                .path
                .segments
                .iter()
                .rev()
                .take(2)
                .map(|segment| segment.ident.to_string());
            names.eq(["pin", "Box"]) && matches!(call.args.first(), Some(Expr::Async(_)))
        }
        Some(Stmt::Expr(Expr::MethodCall(call), None)) => {
            (call.method == "boxed" || call.method == "boxed_local")
                && matches!(*call.receiver, Expr::Async(_))
        }
        _ => false,
    }
}

fn last_segment(of: &Type) -> Option<&PathSegment> {
    match bare(of) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

fn first_argument(segment: &PathSegment) -> Option<&GenericArgument> {
    match &segment.arguments {
        PathArguments::AngleBracketed(arguments) => arguments.args.first(),
        _ => None,
    }
}

/// `T`, of `Wrapper<T>`.
fn wrapped_in<'a>(wrapper: &str, of: &'a Type) -> Option<&'a Type> {
    match first_argument(last_segment(of).filter(|last| last.ident == wrapper)?)? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
