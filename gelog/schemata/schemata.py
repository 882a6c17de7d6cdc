"""A schema: a tree in which `=` stands for any one node."""

from gelog.logic.printing import program_text
from gelog.logic.programs import Literal, Node, Predicate
from gelog.logic.terms import Constant, atom
from gelog.logic.trees import Label, Shape, Tree, ends, literal_nodes, program_of

ANY: Constant = "="
_ANY_NAME = "\0"  # stands in while printing, where `=` would be taken for infix equality


class Schema(Node, frozen=True):
    """The shape fixes the structural nodes and the task fixes the head's name, so they count as `=`."""

    shape: Shape
    defining: tuple[tuple[int, Label], ...] = ()  # the nodes that are not `=`, in order

    @property
    def order(self) -> int:
        """O(H)."""
        return len(self.defining)

    @property
    def length(self) -> int:
        """N(H)."""
        return len(self.shape)

    @property
    def defining_length(self) -> int:
        """L(H): the links of the smallest subtree that holds every defining node."""
        below = (
            sum(start <= node < end for node, _ in self.defining)
            for start, end in enumerate(ends(self.shape))
        )
        return sum(0 < count < self.order for count in below)

    @property
    def hyperspace(self) -> "Schema":
        """G(H): all programs of this shape."""
        return Schema(self.shape)

    def matches(self, tree: Tree) -> bool:
        return tree.shape == self.shape and all(tree.labels[n] == own for n, own in self.defining)

    def text(self, target: Predicate) -> str:
        """As a config would name it."""
        labels: list[Label] = [ANY] * self.length
        for head, *body in literal_nodes(self.shape):
            labels[head] = Literal(target, ())
            for node in body:
                labels[node] = Literal(Predicate(_ANY_NAME, self.shape[node]), ())
        for node, label in self.defining:
            labels[node] = atom(ANY) if label == ANY else label
        text = program_text(program_of(Tree(self.shape, tuple(labels))))
        return text.replace(_ANY_NAME + "(", ANY + "(").replace(_ANY_NAME, f"({ANY})")
