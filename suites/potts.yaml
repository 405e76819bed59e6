# Wu's comparison of annealers. docs/potts.md says which details are reconstruction.
name: potts
title: Potts networks for the travelling salesman
seed: 0

experiments:
  uniform100:
    title: Tours of 100 random cities
    instances: {name: cities, n: 100}
    test: 30
    targets: [mintsp]
    solvers:
      - {name: haper, label: HAPER ring}
      - {name: haper, label: HAPER two-Potts, form: two-potts}
      - {name: elastic-net, label: Elastic net}
      - {name: potts, label: Potts}
      - {name: hopfield-tank, label: Hopfield-Tank}
      - {name: som, label: Self-organising map}
      - {name: annealing, label: Annealing}
      - {name: farthest-insertion, label: Farthest insertion}
      - {name: local-search, label: Local search}
    baseline: Annealing

  cooling:
    title: The same, cooled faster and slower
    instances: {name: cities, n: 100}
    test: 30
    targets: [mintsp]
    solvers:
      - {name: haper, label: HAPER ring, cooling: [0.7, 0.95, 0.99]}
      - {name: haper, label: HAPER two-Potts, form: two-potts, cooling: [0.8, 0.95]}
      - {name: elastic-net, label: Elastic net, cooling: [0.9, 0.98]}
      - {name: som, label: Self-organising map, cooling: [0.8, 0.98]}
      - {name: annealing, label: Annealing, cooling: [0.7, 0.95, 0.99]}
      - {name: farthest-insertion, label: Farthest insertion}
      - {name: local-search, label: Local search}

  tsplib:
    title: Tours of TSPLIB instances
    test:
      - {path: eil51.tsp, optimum: 426, url: &tsplib "http://comopt.ifi.uni-heidelberg.de/software/TSPLIB95/"}
      - {path: berlin52.tsp, optimum: 7542, url: *tsplib}
      - {path: kroA100.tsp, optimum: 21282, url: *tsplib}
      - {path: a280.tsp, optimum: 2579, url: *tsplib}
      - {path: pcb442.tsp, optimum: 50778, url: *tsplib}
    targets: [mintsp]
    solvers:
      - {name: haper, label: HAPER ring}
      - {name: elastic-net, label: Elastic net}
      - {name: som, label: Self-organising map}
      - {name: annealing, label: Annealing}
      - {name: local-search, label: Local search}

  trajectory10:
    title: The cooling ring as a reservoir, on 10 cities
    instances: {name: cities, n: 10}
    train: 20000
    test: 2000
    targets: [mintsp]
    reservoirs:
      - &ring {name: trajectory, label: Ring lengths, tours: false}
      - &tours {name: trajectory, label: Ring and tour lengths}
      - {name: maxtsp, label: MAXTSP}
      - &area {name: sqrt-na, label: √NA}
    solvers: &rivals
      - {name: haper, label: HAPER ring}
      - {name: local-search, label: Local search}
    baseline: MAXTSP

  trajectory50:
    title: The same on 50 cities, where no table fits
    instances: {name: cities, n: 50}
    train: 600
    test: 200
    targets: [mintsp]
    reservoirs: [*ring, *tours, *area]
    solvers: *rivals
    baseline: √NA

views:
  - kind: table
    experiment: uniform100
    caption: >-
      Gaps are to proved optima, and no tour is improved afterwards. Invalid is the share of runs
      whose units spelt no tour; those are repaired by an assignment before they are scored.
    metrics: [gap, gap_difference, invalid, marginal_seconds]

  - kind: pareto
    experiment: cooling
    title: Gap against time
    metric: gap

  - kind: gallery
    experiment: uniform100
    title: The ring as it cools
    show: [hot, warm, cool, cold]
    where: {method: HAPER ring}

  - kind: gallery
    experiment: uniform100
    title: The first instance's tours
    metric: gap

  - kind: table
    experiment: tsplib
    caption: Gaps are to the published optima.
    metrics: [gap, marginal_seconds]

  - &values
    kind: table
    experiment: trajectory10
    caption: For a solver, the length of its tour counts as the prediction.
    metrics: [mape, mape_difference, total_seconds]
  - {<<: *values, experiment: trajectory50}
