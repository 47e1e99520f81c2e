package dev.bobbin.cluster;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;

/** Describes a {@link ClusterQueue}. Give every node of a queue the same limits. */
public final class ClusterQueueBuilder {
  private static final Duration LONGEST_TIMEOUT = Duration.ofHours(1);

  private final String name;
  private final Access access = new Access();
  private int capacity = 100_000;
  private int maxTaskBytes = 1 << 20;
  private Duration keepResults = Duration.ofHours(1);
  private Duration timeout = Duration.ofSeconds(5);

  ClusterQueueBuilder(String name) {
    this.name = Checks.name("queue name", name);
  }

  /** Sets how many tasks may be waiting, delayed, running or set aside. The default is 100,000. */
  public ClusterQueueBuilder capacity(int tasks) {
    capacity = Checks.between("capacity", tasks, 1, Integer.MAX_VALUE);
    return this;
  }

  /** Sets the largest task, and result, as JSON. The default is 1 MiB, and the most 16 MiB. */
  public ClusterQueueBuilder maxTaskBytes(int bytes) {
    maxTaskBytes = Checks.between("maxTaskBytes", bytes, 1, Client.MOST_BYTES_AT_ONCE);
    return this;
  }

  /** Sets how long the outcomes of this client's tasks are kept. The default is an hour. */
  public ClusterQueueBuilder keepResults(Duration time) {
    keepResults = Checks.atLeast("keepResults", time, Duration.ofMillis(1));
    return this;
  }

  /** Sets how long a call waits for the server, reconnecting included. The default is 5 s. */
  public ClusterQueueBuilder timeout(Duration time) {
    if (Checks.atLeast("timeout", time, Duration.ofMillis(100)).compareTo(LONGEST_TIMEOUT) > 0) {
      throw new IllegalArgumentException("timeout: " + time + " exceeds " + LONGEST_TIMEOUT);
    }
    timeout = time;
    return this;
  }

  /** Sets the user, for a server with access control lists. It may also be in the URL. */
  public ClusterQueueBuilder user(String user) {
    access.user = Checks.name("user", user);
    return this;
  }

  /** Sets the password. It may also be in the URL. */
  public ClusterQueueBuilder password(String password) {
    if (requireNonNull(password, "password is null").isEmpty()) {
      throw new IllegalArgumentException("password is empty");
    }
    access.password = password;
    return this;
  }

  /** For TLS, trusts the certificates in this PEM file in place of the JVM's. */
  public ClusterQueueBuilder trust(Path certificates) {
    access.trust = Access.trusting(requireNonNull(certificates, "certificates is null"));
    return this;
  }

  /** For TLS, shows the server a certificate. That counts as credentials. */
  public ClusterQueueBuilder clientCertificate(KeyManagerFactory keys) {
    access.certificate = requireNonNull(keys, "keys is null");
    return this;
  }

  /**
   * Connects to one server, at {@code redis://[user:password@]host[:port][/database]}, or {@code
   * rediss://} for TLS. A bare {@code host:port} will do.
   *
   * @throws IllegalArgumentException if the server is off loopback and there are no credentials
   * @throws ServerException if it cannot be reached, refuses the credentials, or may evict tasks
   */
  public ClusterQueue connect(String url) {
    return open(List.of(Address.parse(url)), /* cluster= */ false);
  }

  /** Like {@link #connect}, for a Redis Cluster, given one or more of its nodes. */
  public ClusterQueue connectToCluster(String... urls) {
    if (urls.length == 0) {
      throw new IllegalArgumentException("connectToCluster needs the URL of at least one node");
    }
    return open(Stream.of(urls).map(Address::parse).toList(), /* cluster= */ true);
  }

  /** Makes a queue in this JVM's memory, for development and tests. Its tasks end with it. */
  public ClusterQueue embedded() {
    return new ClusterQueue(settings(), new MemoryStore(settings()));
  }

  private ClusterQueue open(List<Address> servers, boolean cluster) {
    Connection connection = new Connection(settings(), servers, access, cluster);
    return new ClusterQueue(settings(), RedisStore.open(settings(), connection));
  }

  private QueueSettings settings() {
    return new QueueSettings(name, capacity, maxTaskBytes, keepResults, timeout);
  }
}
