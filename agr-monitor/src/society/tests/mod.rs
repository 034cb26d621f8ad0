//! Cases worked out from the definitions, and random runs against a naive model.

mod agents;
mod ledger;
mod model;
mod organizations;

pub(crate) use model::random_run;
