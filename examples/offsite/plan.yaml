steps:
  - id: hall
    title: Book the hall
    estimate: 1h
    data: {task: Venue}
    refs: [{source: notes.md, quote: Book a hall for twenty people}]
  - id: lunch
    title: Order lunch
    after: [hall]
    estimate: 30m
    data: {task: Food}
    refs: [{source: notes.md, quote: order lunch}]
  - id: invite
    title: Send the invitations
    after: [hall]
    estimate: 20m
    data: {task: Guests}
    refs: [{source: notes.md, quote: send the invitations}]
  - id: replies
    title: Wait for replies
    after: [invite]
    wait: {for: 48h}
    data: {task: Guests}
    refs: [{source: notes.md, quote: Give everyone two days to reply}]
  - id: cards
    title: Print the name cards
    after: [replies]
    estimate: 15m
    data: {task: Guests}
    refs: [{source: notes.md, quote: print the name cards}]
