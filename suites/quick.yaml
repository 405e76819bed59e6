# Every kind of table and figure, at a size that takes about a minute. It needs no outside file.
name: quick
title: A quick look at recycled tables
seed: 0

experiments:
  tour-length:
    title: Predicting the shortest tour's length
    instances: {name: cities, n: 8}
    train: 10000
    test: 2000
    reservoirs:
      - {name: maxtsp, label: MAXTSP}
      - {name: matching, label: MATCHING}
      - {name: input, label: INPUT}
      - {name: sqrt-na, label: √NA}
      - {name: std-rt, label: std_RT}
      - {name: elm, label: ELM, width: [28, 112, 448]}
      - {name: ngrc, label: NG-RC-INPUT, degree: [2, 3]}
      - {name: ngrc, label: NG-RC-DIST, of: distances, degree: [1, 2]}
    targets: [mintsp]

  tours:
    title: Building tours
    instances: {name: cities, n: 10}
    train: 10000
    test: 1000
    reservoirs: [{name: maxtsp, label: MAXTSP}]
    targets: [mintsp]
    readouts: [{name: ridge, alpha: 0.01, select: 400, candidates: 800}]
    decoders: [greedy, {name: beam, width: 4}]
    solvers:
      - {name: nearest-neighbor, label: NN}
      - {name: christofides, label: CHRIS}
      - {name: double-tree, label: Double tree}
      - {name: farthest-insertion, label: INSERT}
      - {name: local-search, label: Local search}
      - {name: exact, label: Exact DP}
    baseline: INSERT

  subsets:
    title: Building subsets
    instances: {name: numbers, count: 7, max_value: 7}
    train: {per_feature: 10}
    test: 500
    reservoirs:
      - {name: decssp, label: DECSSP}
      - {name: elm, label: ELM, activation: sigmoid, weights: uniform, width: {match: decssp}}
    targets: [maxssp, minssp]
    decoders: [greedy]
    solvers: [{name: exact, label: Exact DP}]
    breakdown: true

  subset-sizes:
    title: Predicting the size of the best subset
    instances: {name: numbers, count: [4, 6, 8], max_value: [4, 6, 8]}
    train: {per_feature: 10}
    test: 500
    reservoirs:
      - {name: decssp, label: DECSSP}
      - {name: elm, label: ELM, activation: sigmoid, weights: uniform, width: {match: decssp}}
    targets: [maxssp, minssp]

  transfer:
    title: Which table predicts which problem
    instances: {name: cities, n: 7}
    train: 3000
    test: 500
    reservoirs:
      - {name: maxtsp, label: MAXTSP}
      - {name: matching, label: MATCHING}
    controls: [mean, {name: elm, label: ELM, width: {match: each}}, {name: scrambled, of: each}]
    targets: [mintsp, bottleneck, {name: capacitated-routing, capacity: [2, 3]}]
    solvers: [{name: farthest-insertion, label: INSERT, for: mintsp}]
    breakdown: true
    save_models: false

views:
  - kind: lines
    experiment: tour-length
    caption: Error of a linear readout of each set of features, on 8 random cities.
    metric: mape
    x: n_features
    log: [x]

  - kind: gallery
    experiment: tour-length
    title: What the reservoirs compute
    caption: The shortest tour of the first test instance, and each reservoir's own solution.
    show: [reference, reservoir]

  - kind: table
    experiment: tours
    caption: How much longer than the shortest tour each method's tour is, on 10 random cities.
    metrics: [gap, marginal_seconds]

  - kind: gallery
    experiment: tours
    title: Tours of one instance
    caption: The first test instance, with each method's mean gap over all test instances.
    metric: gap

  - {kind: versus, experiment: tours, title: Against farthest insertion, metric: gap}

  - kind: costs
    experiment: tours
    title: The cost of a tour

  - kind: pareto
    experiment: tours
    title: Gap against time
    metric: gap
    cost: [marginal_seconds, total_seconds]

  - kind: table
    experiment: subsets
    caption: Subsets with the right sum and the optimal size, for 7 numbers from 1 to 7.
    metrics: [accuracy, accuracy_reachable, marginal_seconds]
    labels: {accuracy_reachable: Accuracy where reachable}

  - {kind: scores, experiment: subsets, title: Right subsets by target, metric: accuracy}

  - kind: bars
    experiment: subsets
    title: Constructed subsets for each sum
    metric: accuracy_by_query
    where: {decoder: greedy}
    labels: {query: Sum}

  - kind: heatmap
    experiment: subset-sizes
    caption: Kappa for D numbers from 1 to U. ELM has as many features as DECSSP.
    metric: kappa
    x: instances.max_value
    y: instances.count
    labels: {instances.max_value: U, instances.count: D}

  - kind: transfer
    experiment: transfer
    caption: Error of the predicted optimal value, on 7 random cities.
    metric: mape
    controls: [mean, ELM, scrambled]

  - kind: weights
    experiment: transfer
    title: What the readouts use
    caption: Predicting the shortest tour's length. Each dot is a cell of the table.
    where: {target: mintsp, method: [MAXTSP, MATCHING]}

# The paper's orderings, at smaller sizes than its own. The suite `paper` tests its figures.
claims:
  - kind: leads
    experiment: tour-length
    source: Fig. 2a, here with 8 cities
    statement: The MAXTSP table predicts the shortest tour's length better than the other features.
    metric: mape
    best: lowest
    leader: {method: MAXTSP}

  - kind: leads
    experiment: subset-sizes
    source: Fig. 7a, here at U = D = 8
    statement: The DECSSP table predicts MAXSSP better than as many random features.
    metric: kappa
    best: highest
    where: {target: maxssp, instances.count: 8, instances.max_value: 8}
    leader: {method: DECSSP}
