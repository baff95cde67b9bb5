steps:
- {id: hall, title: Book a hall, data: {task: Venue}, refs: [{source: request, quote: Book a hall}]}
- {id: lunch, title: Order lunch, after: [hall], data: {task: Food}, refs: [{source: request, quote: order lunch}]}
