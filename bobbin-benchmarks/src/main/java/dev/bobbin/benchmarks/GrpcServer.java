package dev.bobbin.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.bobbin.ThreadPool;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** gRPC with one unary method. Its clients share a channel, as an application's do. */
final class GrpcServer {
  private static final MethodDescriptor<String, String> ANSWER =
      MethodDescriptor.newBuilder(new Ascii(), new Ascii())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Bench/Answer")
          .build();

  private GrpcServer() {}

  static Server.Open start(@Nullable ThreadPool pool, UnaryOperator<String> handler)
      throws IOException {
    ServerCalls.UnaryMethod<String, String> method =
        (text, reply) -> {
          reply.onNext(handler.apply(text));
          reply.onCompleted();
        };
    var grpc =
        NettyServerBuilder.forAddress(new InetSocketAddress(Server.LOOPBACK, 0))
            .executor(pool)
            .addService(
                ServerServiceDefinition.builder("Bench")
                    .addMethod(ANSWER, ServerCalls.asyncUnaryCall(method))
                    .build())
            .build()
            .start();
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(grpc.getListenSockets().getFirst()).usePlaintext().build();
    return new Server.Open(
        () -> text -> ClientCalls.blockingUnaryCall(channel, ANSWER, CallOptions.DEFAULT, text),
        () -> {
          channel.shutdown();
          grpc.shutdown().awaitTermination();
        });
  }

  private static final class Ascii implements MethodDescriptor.Marshaller<String> {
    @Override
    public InputStream stream(String text) {
      return new ByteArrayInputStream(text.getBytes(US_ASCII));
    }

    @Override
    public String parse(InputStream message) {
      try {
        // Not readAllBytes(), which takes a buffer of 8 KB for each message.
        return new String(message.readNBytes(message.available()), US_ASCII);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }
}
