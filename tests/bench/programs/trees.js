// Builds, prints and walks trees for SECONDS.
const grow = (depth) => (depth ? { depth, children: [grow(depth - 1), grow(depth >> 1)] } : { children: [] });
const weigh = (tree) => tree.children.reduce((sum, child) => sum + weigh(child), 1);
const end = Date.now() + 1000 * Number(process.argv[2]);
let total = 0;
while (Date.now() < end) total += weigh(JSON.parse(JSON.stringify(grow(16))));
console.log(total);
