package dev.bobbin.cluster;

import java.time.Instant;

/**
 * A task that waits for {@link ClusterQueue#retry} or {@link ClusterQueue#cancel}.
 *
 * @param id the task's id
 * @param since when it was set aside, by the server's clock
 * @param reason why, in words for people
 * @param json the task as it is stored, with its type and argument
 */
public record SetAsideTask(String id, Instant since, String reason, String json) {}
