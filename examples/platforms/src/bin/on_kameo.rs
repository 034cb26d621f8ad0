use agr_core::{action, agent};
use kameo::prelude::*;

#[derive(agr_core::Message)]
struct Order {
    #[message(show)]
    product: &'static str,
}

struct Shop;

#[derive(Actor)]
struct Seller;

#[agent]
impl Message<Order> for Seller {
    type Reply = usize;

    async fn handle(&mut self, order: Order, _: &mut Context<Self, usize>) -> usize {
        price(order.product)
    }
}

#[action]
fn price(product: &str) -> usize {
    10 * product.len()
}

#[derive(Actor)]
struct Buyer(ActorRef<Seller>);

#[agent]
impl Message<Shop> for Buyer {
    type Reply = Result<usize, SendError<Order>>;

    async fn handle(&mut self, _: Shop, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let mut total = 0;
        for product in ["tea", "coffee"] {
            total += self.0.ask(Order { product }).await?;
        }
        Ok(total)
    }
}

#[agr_monitor::main]
#[tokio::main]
async fn main() {
    let buyer = Buyer::spawn(Buyer(Seller::spawn(Seller)));
    println!("paid {}", buyer.ask(Shop).await.unwrap());
}
