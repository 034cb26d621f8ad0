//! What all parties agree on: the groups, the roles and the messages.

use std::ops::Range;
use std::time::Duration;

use agr_core::prelude::*;
use fastrand::Rng;

pub const CLIENTS: Group = Group::new("travel", "travel-clients");
pub const PROVIDERS: Group = Group::new("travel", "travel-providers");

/// What a broker shows to be let in among the clients.
pub const BROKER_LICENCE: &str = "licensed-travel-broker";

#[derive(Clone, Copy, Debug)]
pub enum Product {
    Train,
    Boat,
    Plane,
    Bus,
}

impl Product {
    pub const ALL: [Self; 4] = [Self::Train, Self::Boat, Self::Plane, Self::Bus];

    pub fn name(self) -> &'static str {
        ["train", "boat", "plane", "bus"][self as usize]
    }

    pub fn providers(self) -> Role {
        PROVIDERS.role(format!("{}-provider", self.name()))
    }
}

/// Client to every broker.
#[derive(Clone, Message)]
pub struct Enquiry(#[message(show)] pub Product);

/// Broker to the product's providers.
#[derive(Clone, Message)]
pub struct CallForBids(#[message(show)] pub Product);

/// Provider to broker.
#[derive(Message)]
pub struct Bid {
    #[message(show)]
    pub price: u32,
}

/// Broker to client: its best bid, plus commission.
#[derive(Message)]
pub struct Proposal {
    #[message(show)]
    pub price: u32,
}

/// Client to each broker that made a proposal.
#[derive(Message)]
pub enum Decision {
    Accept,
    Decline,
}

/// Broker to the winning provider.
#[derive(Message)]
pub struct Award {
    #[message(show)]
    pub price: u32,
}

/// Provider to broker to client. The key is not marked `show`, so no record holds it.
#[derive(Message)]
pub struct Contract {
    #[message(show)]
    pub name: String,
    pub key: String,
}

impl Contract {
    pub fn group(&self) -> Group {
        Group::named("travel", &self.name)
    }
}

/// Buyer to seller. No record holds the card number.
#[derive(Message)]
pub struct Payment {
    pub card_number: String,
}

/// Seller to buyer.
#[derive(Message)]
#[message(show)]
pub struct Ticket {
    pub product: Product,
    pub price: u32,
}

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Stands for work or hesitation.
pub async fn pause(random: &mut Rng, milliseconds: Range<u64>) {
    tokio::time::sleep(ms(random.u64(milliseconds))).await;
}
