# Trimming to 8 messages and 4000 tokens. Trimming uses the stored count, so short texts can stand for long ones.
#
# "Exact fit" keeps all 4 messages and fills the bar. "One token over" loses its first question, and with
# it that question's answer. "Huge reply" keeps nothing. "Ten messages" keeps the newest 8.
conversations:
  - title: Ten messages
    updated_at: 4 hours ago
    messages:
      [
        user: Count with me. One, assistant: Two, user: Three, assistant: Four, user: Five,
        assistant: Six, user: Seven, assistant: Eight, user: Nine, assistant: Ten,
      ]
  - title: Huge reply
    updated_at: 3 hours ago
    messages:
      - user: Write an essay on tides
      - {assistant: (An essay of 5000 tokens), token_count: 5000}
  - title: Exact fit
    updated_at: 2 hours ago
    messages:
      - {user: Summarise this report, token_count: 1500}
      - &summary {assistant: Sales rose and costs fell., token_count: 500}
      - &follow-up {user: Compare it with last year's, token_count: 1500}
      - &comparison {assistant: Last year both rose., token_count: 500}
  - title: One token over
    updated_at: 1 hour ago
    messages:
      - {user: Summarise this report, token_count: 1501}
      - *summary
      - *follow-up
      - *comparison
