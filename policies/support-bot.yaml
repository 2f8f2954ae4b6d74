# yaml-language-server: $schema=../docs/policy.schema.json
#
# For a customer support bot. It may look things up, keep tickets, give small refunds and write to your own staff.
# Change the tools' names, the amounts and example.com to yours.
#
# Each call is judged alone: your backend must still check that an order is this customer's, and not yet refunded.
version: 1
default: deny

rules:
  - id: help-articles
    allow: [search_articles, get_article]

  # One record at a time: no wildcard, and no list.
  - id: look-up-orders
    allow: [get_order, track_shipment]
    schema: &one-order
      required: [order_id]
      properties:
        order_id: {type: [string, integer], pattern: "^[A-Za-z0-9_-]{1,64}$"}

  - id: tickets
    allow: [create_ticket, update_ticket, escalate_to_human]

  - id: cancel-orders
    allow: cancel_order
    schema: *one-order
    only_fields: [order_id, reason]

  - id: small-refunds
    allow: refund
    schema: *one-order
    input:
      amount: {min: 0.01, max: 100}
      currency: [USD, EUR, GBP]
    # So that no other field can send the money elsewhere.
    only_fields: [order_id, amount, currency, reason]
    message: For any other refund, call escalate_to_human.

  - id: review-refunds
    flag: refund
    input:
      amount: {min: 50}

  # The customer reads the bot's replies in the chat. Mail to any address would let a visitor send out what it can see.
  - id: mail-to-staff
    allow: send_email
    input:
      to|cc|bcc: {email: "*@example.com"}
    only_fields: [to, cc, bcc, subject, body]

  - id: secrets
    deny: "*"
    input:
      "**": {secret: true}
    message: The call holds a credential. Leave it out.

  # The usual forms of Visa, Mastercard, Discover and American Express numbers, in free text only: an id may look alike.
  - id: card-numbers
    deny: [create_ticket, update_ticket, escalate_to_human, send_email]
    input:
      subject|body|description|comment|summary:
        contains: '\b((4\d{3}|5[1-5]\d\d|6011)([ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b'
    message: Do not write down a card number. Its last four digits are enough.

tests:
  - {tool: search_articles, input: {query: returns}, expect: allow}
  - {tool: get_order, input: {order_id: A-1001}, expect: allow}
  - {tool: get_order, input: {order_id: "%"}, expect: deny}
  - {tool: get_order, input: {order_id: [A-1001, A-1002]}, expect: deny}
  - {tool: cancel_order, input: {order_id: 1001, reason: Ordered twice}, expect: allow}
  - {tool: delete_customer, input: {id: 7}, expect: deny, rule: default}
  - {tool: refund, input: {order_id: A-1001, amount: 19.99, currency: USD}, expect: allow}
  - {tool: refund, input: {order_id: A-1001, amount: 100, currency: EUR}, expect: flag, rule: review-refunds}
  - {name: too large, tool: refund, input: {order_id: A-1001, amount: 500, currency: USD}, expect: deny}
  - {name: negative, tool: refund, input: {order_id: A-1001, amount: -5, currency: USD}, expect: deny}
  - {name: to another account, tool: refund, input: {order_id: A-1001, amount: 5, currency: USD, iban: X}, expect: deny}
  - {tool: send_email, input: {to: Billing <billing@example.com>, body: Please call back}, expect: allow}
  - {tool: send_email, input: {to: billing@example.com, bcc: [someone@example.org]}, expect: deny}
  - {tool: create_ticket, input: {body: Card ending 1111 was charged twice}, expect: allow}
  - {tool: create_ticket, input: {body: Card 4111 1111 1111 1111}, expect: deny, rule: card-numbers}
  - {tool: create_ticket, input: {body: My key is AKIAMADEUPMADEUP0000}, expect: deny, rule: secrets}
