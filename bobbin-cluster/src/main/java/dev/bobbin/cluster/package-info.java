/** One durable queue, shared by the pools of many machines. Start at {@link ClusterQueue}. */
@NullMarked
package dev.bobbin.cluster;

import org.jspecify.annotations.NullMarked;
