package dev.bobbin.servers;

import static io.grpc.CallOptions.DEFAULT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.bobbin.ThreadPoolBuilder;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class GrpcTest extends Fixture {
  private static final MethodDescriptor<String, String> WORK =
      MethodDescriptor.newBuilder(new Text(), new Text())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Test/Work")
          .build();

  private static final Metadata.Key<String> TENANT =
      Metadata.Key.of("tenant", Metadata.ASCII_STRING_MARSHALLER);

  private Server server;
  private ManagedChannel channel;

  @Test
  void callsPastTheMaximumWaitAndAreAllAnswered() throws Exception {
    start(unbounded(4));
    List<Future<String>> answers = saturate(4, 16);

    openGate();

    assertEachAnswered(answers);
    assertThat(get(call("later"))).isEqualTo("later");
    assertThat(pool.getLargestPoolSize()).isEqualTo(4);
  }

  @Test
  void waitingCallFailsAtItsDeadline() throws Exception {
    start(unbounded(1));
    saturate(1, 0);
    assertThat(failureOf(call("hasty", DEFAULT.withDeadlineAfter(50, MILLISECONDS))))
        .isEqualTo(Status.Code.DEADLINE_EXCEEDED);
  }

  @Test
  void refusedCallFailsAndTheConnectionRecovers() throws Exception {
    start(unbounded(2));
    List<Future<String>> answers = saturate(2, 0);
    pool.setQueueCapacity(0);

    assertThat(failureOf(call("refused"))).isEqualTo(Status.Code.INTERNAL);

    pool.setQueueCapacity(100);
    openGate();
    assertEachAnswered(answers);
    assertThat(get(call("later"))).isEqualTo("later");
    assertThat(begun).doesNotContain("refused");
  }

  @Test
  void callThatIsUnderWayCanBeRefusedToo() throws Exception {
    start(unbounded(1));
    CompletableFuture<Status> end = new CompletableFuture<>();
    ClientCall<String, String> slow =
        channel.newCall(
            WORK.toBuilder().setType(MethodDescriptor.MethodType.BIDI_STREAMING).build(), DEFAULT);
    slow.start(
        new ClientCall.Listener<>() {
          @Override
          public void onClose(Status status, Metadata trailers) {
            end.complete(status);
          }
        },
        new Metadata());
    until(() -> pool.getCompletedTaskCount() > 0);
    saturate(1, 0);
    pool.setQueueCapacity(0);

    slow.sendMessage("refused");
    slow.halfClose();

    assertThat(get(end).getCode()).isEqualTo(Status.Code.INTERNAL);
    pool.setQueueCapacity(100);
  }

  @Test
  void shutdownFinishesRunningAndWaitingCallsAndLeavesThePoolRunning() throws Exception {
    start(unbounded(2));
    List<Future<String>> answers = saturate(2, 3);

    server.shutdown();
    openGate();

    assertEachAnswered(answers);
    assertThat(server.awaitTermination(PATIENCE.toSeconds(), SECONDS)).isTrue();
    assertThat(pool.isShutdown()).isFalse();
    assertThat(pool.stats().refused()).isZero();
  }

  @Test
  void tenantAtItsGroupsLimitLeavesThreadsForAnother() throws Exception {
    start(
        unbounded(3).groupLimits(2, Integer.MAX_VALUE),
        grpc ->
            grpc.callExecutor(
                new ServerCallExecutorSupplier() {
                  @Override
                  public <Q, A> Executor getExecutor(ServerCall<Q, A> call, Metadata headers) {
                    return pool.executorForGroup(headers.get(TENANT));
                  }
                }));
    List<Future<String>> busy = startEach(8, name -> callAs("busy", name));
    awaitLoad(2, 6);

    Future<String> quiet = callAs("quiet", "quiet");

    until(() -> begun.contains("quiet"));
    assertThat(begun).hasSize(3);
    openGate();
    assertEachAnswered(busy);
    assertThat(get(quiet)).isEqualTo("quiet");
  }

  private List<Future<String>> saturate(int running, int queued) {
    List<Future<String>> answers = startEach(running + queued, this::call);
    awaitLoad(running, queued);
    return answers;
  }

  private void start(ThreadPoolBuilder builder) throws IOException {
    start(builder, UnaryOperator.identity());
  }

  private void start(ThreadPoolBuilder builder, UnaryOperator<NettyServerBuilder> options)
      throws IOException {
    pool = builder.build();
    server =
        options
            .apply(NettyServerBuilder.forAddress(new InetSocketAddress(LOOPBACK, 0)))
            .executor(pool)
            .maxConcurrentCallsPerConnection(1_000)
            .addService(
                ServerServiceDefinition.builder("Test")
                    .addMethod(WORK, ServerCalls.asyncUnaryCall(this::answer))
                    .build())
            .build()
            .start();
    closing(() -> server.shutdownNow().awaitTermination());
    channel =
        NettyChannelBuilder.forAddress(server.getListenSockets().get(0)).usePlaintext().build();
    closing(channel::shutdownNow);
  }

  private void answer(String name, StreamObserver<String> reply) {
    reply.onNext(work(name));
    reply.onCompleted();
  }

  private Future<String> call(String name) {
    return call(name, DEFAULT);
  }

  private Future<String> call(String name, CallOptions options) {
    return ClientCalls.futureUnaryCall(channel.newCall(WORK, options), name);
  }

  private Future<String> callAs(String tenant, String name) {
    Metadata headers = new Metadata();
    headers.put(TENANT, tenant);
    return ClientCalls.futureUnaryCall(
        MetadataUtils.newAttachHeadersInterceptor(headers).interceptCall(WORK, DEFAULT, channel),
        name);
  }

  private static Status.Code failureOf(Future<String> answer) {
    return Status.fromThrowable(catchThrowable(() -> get(answer))).getCode();
  }

  private static final class Text implements MethodDescriptor.Marshaller<String> {
    @Override
    public InputStream stream(String text) {
      return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    @Override
    public String parse(InputStream bytes) {
      try {
        return new String(bytes.readAllBytes(), UTF_8);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}
