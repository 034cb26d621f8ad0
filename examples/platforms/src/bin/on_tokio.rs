use agr_core::sync::{mpsc, oneshot};
use agr_core::{Message, action, agent};

#[derive(Message)]
struct Order {
    #[message(show)]
    product: &'static str,
    reply: oneshot::Sender<Invoice>,
}

#[derive(Message)]
struct Invoice(usize);

#[agent]
async fn seller(mut orders: mpsc::Receiver<Order>) {
    while let Some(order) = orders.recv().await {
        let _ = order.reply.send(Invoice(price(order.product)));
    }
}

#[action]
fn price(product: &str) -> usize {
    10 * product.len()
}

#[agent]
async fn buyer(seller: mpsc::Sender<Order>) -> Option<usize> {
    let mut total = 0;
    for product in ["tea", "coffee"] {
        let (reply, invoice) = oneshot::channel();
        seller.send(Order { product, reply }).await.ok()?;
        total += invoice.await.ok()?.0;
    }
    Some(total)
}

#[agr_monitor::main]
#[tokio::main]
async fn main() {
    let (orders, inbox) = mpsc::channel(16);
    let seller = tokio::spawn(seller(inbox));
    let total = tokio::spawn(buyer(orders)).await.unwrap();
    seller.await.unwrap();
    println!("paid {}", total.unwrap());
}
