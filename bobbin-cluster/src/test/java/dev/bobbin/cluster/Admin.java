package dev.bobbin.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.resolver.DefaultAddressResolverGroup;
import java.time.Duration;
import java.util.List;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisConnection;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.decoder.ObjectListReplayDecoder;

/** Sends plain commands to a test's server. */
final class Admin implements AutoCloseable {
  private final RedisClient client;

  Admin(LocalServer server) {
    RedisClientConfig config = new RedisClientConfig().setAddress(server.url());
    config.setResolverGroup(DefaultAddressResolverGroup.INSTANCE);
    client = RedisClient.create(config.setCommandTimeout(30_000).setPingConnectionInterval(0));
  }

  <T> T call(String command, Object... arguments) {
    RedisConnection connection = client.connect();
    try {
      var typed = new RedisCommand<>(command, new ObjectListReplayDecoder<>());
      return connection.sync(StringCodec.INSTANCE, typed, arguments);
    } finally {
      connection.closeAsync();
    }
  }

  List<Object> list(String command, Object... arguments) {
    return call(command, arguments);
  }

  String text(String command, Object... arguments) {
    Object reply = call(command, arguments);
    return String.valueOf(reply);
  }

  /** Waits until leases have aged by this much, which they do only while a worker is there. */
  void awaitLeaseClock(String clockKey, Duration time) {
    Fixture.eventually(() -> assertThat(text("EXISTS", clockKey)).isEqualTo("1"));
    long until = Long.parseLong(text("HGET", clockKey, "elapsed")) + time.toMillis();
    Fixture.eventually(
        () -> assertThat(Long.parseLong(text("HGET", clockKey, "elapsed"))).isGreaterThan(until));
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
