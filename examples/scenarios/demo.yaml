# Every block at once.
#
# Open "Weekend in Porto". The inspector lists six blocks, in this order: events, timezone, recent
# conversations, facts, memory, documents. "Sourdough" and "Learning Rust" are in; "Tax return" is
# behind the fact sheet's cut-off. "Regenerate fact sheet" moves the cut-off above them all.
user:
  name: Ada
  timezone: Europe/Lisbon
  memory: Prefers short answers, and metric units.
fact_sheets:
  - created_at: 2 days ago
    facts:
      - {category: home, fact: Lives in Lisbon}
      - {category: work, fact: Works as a freelance translator}
events:
  - {title: Train to Porto, starts_at: in 2 days}
  - {title: Dentist, starts_at: in 6 days}
conversations:
  - title: Tax return
    updated_at: 5 days ago
    messages:
      - user: I work as a freelance translator. Can I deduct my desk?
      - assistant: Usually yes, in proportion to how much you use it for work.
  - title: Learning Rust
    updated_at: 1 day ago
    messages:
      - user: I am learning Rust. Why can't I use a value after moving it?
      - assistant: The move hands over ownership, so the old name no longer refers to anything.
  - title: Sourdough
    updated_at: 3 hours ago
    messages:
      - user: My starter smells of acetone
      - assistant: It is hungry. Feed it twice a day for a while.
      - user: Thanks. I am allergic to walnuts, so what else can go in the loaf?
      - assistant: Toasted pumpkin seeds give a similar crunch.
  - title: Weekend in Porto
    updated_at: 20 minutes ago
    messages:
      - user: Plan a Saturday in Porto for me
      - assistant: The Bolhão market in the morning, the Serralves gardens after lunch, and sunset at Foz.
    documents:
      - title: Hotel booking
        content: Two nights near São Bento station. Check-in from 15:00.
