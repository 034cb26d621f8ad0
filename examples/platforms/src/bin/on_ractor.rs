use agr_core::{action, agent};
use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort, call};

type Result<T> = std::result::Result<T, ActorProcessingErr>;

#[derive(agr_core::Message)]
enum Trade {
    Order(#[message(show)] &'static str, RpcReplyPort<usize>),
}

struct Seller;

#[agent]
impl Actor for Seller {
    type Msg = Trade;
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Trade>, _: ()) -> Result<()> {
        Ok(())
    }

    async fn handle(&self, _: ActorRef<Trade>, trade: Trade, _: &mut ()) -> Result<()> {
        let Trade::Order(product, reply) = trade;
        Ok(reply.send(price(product))?)
    }
}

#[action]
fn price(product: &str) -> usize {
    10 * product.len()
}

struct Shop(RpcReplyPort<usize>);

struct Buyer(ActorRef<Trade>);

#[agent]
impl Actor for Buyer {
    type Msg = Shop;
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Shop>, _: ()) -> Result<()> {
        Ok(())
    }

    async fn handle(&self, _: ActorRef<Shop>, Shop(reply): Shop, _: &mut ()) -> Result<()> {
        let mut total = 0;
        for product in ["tea", "coffee"] {
            total += call!(self.0, Trade::Order, product)?;
        }
        Ok(reply.send(total)?)
    }
}

#[agr_monitor::main]
#[tokio::main]
async fn main() -> Result<()> {
    let (seller, _) = Actor::spawn(None, Seller, ()).await?;
    let (buyer, _) = Actor::spawn(None, Buyer(seller), ()).await?;
    println!("paid {}", call!(buyer, Shop)?);
    Ok(())
}
