# Only conversations updated strictly after the latest fact sheet are recent.
#
# Start a new conversation. "Just after" and "Sourdough" are in. "Exactly at the cut-off" and
# "Tax return" are out. Send a message in "Tax return", and it is back in for every other conversation.
fact_sheets:
  - created_at: 2026-01-01T09:00:00Z
    facts: [{category: home, fact: Lives in Graz}]
  - created_at: 2026-03-01T09:00:00Z
    facts: [{category: home, fact: Lives in Porto}]
conversations:
  - {title: Tax return, updated_at: 2026-02-01, messages: [user: "Where is form 12?"]}
  - {title: Exactly at the cut-off, updated_at: "2026-03-01T09:00:00Z", messages: [user: "Am I covered?"]}
  - {title: Just after, updated_at: "2026-03-01T09:00:00.000001Z", messages: [user: A microsecond later]}
  - {title: Sourdough, updated_at: 1 hour ago, messages: [user: My starter smells of acetone]}
