# With no fact sheet there is no date filter, only the limit of five.
#
# Start a new conversation. The five latest are in, the year-old "Chess openings" among them.
# "Houseplants" is the sixth and is out. "Opened by mistake" has no user message and uses no slot.
conversations:
  - {title: Houseplants, updated_at: 2 years ago, messages: [user: "Why are the leaves yellow?"]}
  - {title: Chess openings, updated_at: 1 year ago, messages: [user: "Is the London System dull?"]}
  - {title: Bike repair, updated_at: 3 weeks ago, messages: [user: The chain keeps slipping]}
  - {title: Birthday cake, updated_at: 4 days ago, messages: [user: I love lemon cake]}
  - {title: Job interview, updated_at: yesterday, messages: [user: "How do I explain a career break?"]}
  - {title: Sourdough, updated_at: 2 hours ago, messages: [user: My starter smells of acetone]}
  - {title: Opened by mistake, updated_at: 1 hour ago}
