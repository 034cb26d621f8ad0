//! `#[derive(Message)]`.

use agr_core::{Message, Text};

mod facade {
    pub use agr_core as inner;
}

struct Secret;

#[derive(Message)]
#[message(crate = facade::inner)]
struct Quote<T, U> {
    #[message(show)]
    r#type: T,
    _card: U,
}

#[derive(Message)]
#[message(show)]
struct Point(u8, &'static str);

#[derive(Message)]
enum Order {
    Cancel,
    #[message(show)]
    Buy {
        item: &'static str,
        count: u8,
    },
    Pay(#[message(show)] u8, Secret),
}

#[derive(Message)]
enum Impossible {}

fn read(message: &impl Message) -> String {
    let mut text = Text::default();
    message.show(&mut text);
    format!("{}|{}", message.label(), text.get().unwrap_or(""))
}

#[test]
fn a_message_shows_its_name_and_only_the_chosen_fields() {
    assert_eq!(
        read(&Quote {
            r#type: 1,
            _card: Secret
        }),
        "Quote|type=1"
    );
    assert_eq!(read(&Point(1, "a")), "Point|1 \"a\"");
    assert_eq!(read(&Order::Cancel), "Order::Cancel|");
    assert_eq!(
        read(&Order::Buy {
            item: "tea",
            count: 2
        }),
        "Order::Buy|item=\"tea\" count=2"
    );
    assert_eq!(read(&Order::Pay(3, Secret)), "Order::Pay|3");
    assert_eq!(None::<Impossible>.as_ref().map(read), None);
}
