name: format-1-networks
experiments:
  sets:
    instances: {name: barabasi-albert, nodes: [20, 30], links: 2}
    train: 32
    test: 60
    targets: [mis]
    reservoirs: [&small {name: gnn, tasks: [mvc], channels: 4, depth: 1, epochs: 2}]
    readouts: [energy]
    decoders: [ranking]
    solvers: [{name: gnn, label: tuned, start: *small, heads: invert, epochs: 1}]
