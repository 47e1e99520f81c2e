package dev.bobbin.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.atomic.LongAdder;

/** Sums the hashes of the nodes of an uneven tree, with one task for each node. */
final class TreeWalk {
  /** Hashing this many takes about 1 µs on the machine of docs/performance.md. */
  private static final int BYTES_PER_NODE = 1_024;

  private static final long FNV_OFFSET_BASIS = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;

  private final int size;
  private final Node root;
  private final long expected;

  TreeWalk(int size) {
    this.size = size;
    root = new Node(size, new Random(1));
    expected = root.sumOfHashes();
  }

  /** Returns the number of nodes, or 0 if the sum is wrong. */
  int walkOn(Executor pool) throws InterruptedException, ExecutionException {
    LongAdder sum = new LongAdder();
    if (pool instanceof ForkJoinPool forkJoin) {
      forkJoin.submit(new Forking(root, sum)).get();
    } else {
      CountDownLatch left = new CountDownLatch(size);
      execute(pool, root, sum, left);
      left.await();
    }
    return sum.sum() == expected ? size : 0;
  }

  private static void execute(Executor pool, Node node, LongAdder sum, CountDownLatch left) {
    pool.execute(() -> {
      sum.add(node.hash());
      for (Node child : node.children) {
        execute(pool, child, sum, left);
      }
      left.countDown();
    });
  }

  private static final class Node {
    final List<Node> children = new ArrayList<>();

    private final byte[] content = new byte[BYTES_PER_NODE];

    /** Each child takes a random share of the nodes that are left, so about half are leaves. */
    Node(int size, Random random) {
      random.nextBytes(content);
      int left = size - 1;
      while (left > 0) {
        int share = 1 + random.nextInt(left);
        children.add(new Node(share, random));
        left -= share;
      }
    }

    /** FNV-1a. */
    long hash() {
      long hash = FNV_OFFSET_BASIS;
      for (byte each : content) {
        hash = (hash ^ Byte.toUnsignedLong(each)) * FNV_PRIME;
      }
      return hash;
    }

    long sumOfHashes() {
      return hash() + children.stream().mapToLong(Node::sumOfHashes).sum();
    }
  }

  @SuppressWarnings("serial") // Never serialized.
  private static final class Forking extends RecursiveAction {
    private final Node node;
    private final LongAdder sum;

    Forking(Node node, LongAdder sum) {
      this.node = node;
      this.sum = sum;
    }

    @Override
    protected void compute() {
      sum.add(node.hash());
      Forking[] children = new Forking[node.children.size()];
      for (int i = 0; i < children.length; i++) {
        children[i] = new Forking(node.children.get(i), sum);
      }
      invokeAll(children);
    }
  }
}
