"""One noisy run of a 42-node network for 70 steps in Brian2, with Cython. The argument is its cache folder."""

import sys

import brian2 as b

b.prefs.codegen.target, b.prefs.codegen.runtime.cython.cache_dir = "cython", sys.argv[1]
nodes = b.NeuronGroup(42, "a : 1\nn : 1")
links = b.Synapses(nodes, nodes, "w : 1\nn_post = w * a_pre * int(a_pre > 0.05) : 1 (summed)")
links.connect(p=73 / 42**2)
links.w, nodes.a[:2] = 0.2, (0.55, 0.45)
nodes.run_regularly(
    """a = clip(0.7 * a + n * (int(n > 0) * (1 - a) + int(n <= 0) * a), 0, 1)
    z = 0.01 * randn()
    a += z * (int(z > 0) * (1 - a) + int(z <= 0) * a)"""
)
b.run(70 * b.defaultclock.dt)
print(nodes.a[:])
