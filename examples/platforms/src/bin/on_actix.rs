use actix::prelude::*;
use agr_core::{Stamp, action, agent};

#[derive(Message, agr_core::Message)]
#[rtype(usize)]
struct Order {
    #[message(show)]
    product: &'static str,
    stamp: Stamp,
}

#[derive(Message, agr_core::Message)]
#[rtype(result = "Result<usize, MailboxError>")]
struct Shop(Stamp);

struct Seller;

#[agent]
impl Actor for Seller {
    type Context = Context<Self>;
}

#[agent]
impl Handler<Order> for Seller {
    type Result = usize;

    fn handle(&mut self, order: Order, _: &mut Context<Self>) -> usize {
        price(order.product)
    }
}

#[action]
fn price(product: &str) -> usize {
    10 * product.len()
}

struct Buyer(Addr<Seller>);

#[agent]
impl Actor for Buyer {
    type Context = Context<Self>;
}

#[agent]
impl Handler<Shop> for Buyer {
    type Result = ResponseFuture<Result<usize, MailboxError>>;

    fn handle(&mut self, _: Shop, _: &mut Context<Self>) -> Self::Result {
        let seller = self.0.clone();
        Box::pin(async move {
            let mut total = 0;
            for product in ["tea", "coffee"] {
                let stamp = Stamp::here();
                total += seller.send(Order { product, stamp }).await?;
            }
            Ok(total)
        })
    }
}

#[agr_monitor::main]
#[actix::main]
async fn main() {
    let buyer = Buyer(Seller.start()).start();
    let total = buyer.send(Shop(Stamp::here())).await.unwrap();
    println!("paid {}", total.unwrap());
}
