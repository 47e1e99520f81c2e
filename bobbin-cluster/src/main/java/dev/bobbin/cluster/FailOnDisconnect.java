package dev.bobbin.cluster;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.List;
import org.redisson.client.DefaultNettyHook;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.handler.CommandsQueue;

/**
 * Fails the unanswered commands of a connection as soon as it closes. Redisson lets them time out,
 * which would leave a submitter no time to send again, and could cost a live worker its lease.
 */
final class FailOnDisconnect extends DefaultNettyHook {
  @Override
  public void afterChannelInitialization(Channel channel) {
    // First, as Redisson's own handler forgets the commands.
    channel.pipeline().addFirst(new Handler());
  }

  private static final class Handler extends ChannelInboundHandlerAdapter {
    @Override
    public void channelInactive(ChannelHandlerContext context) {
      var unanswered = List.copyOf(context.channel().attr(CommandsQueue.COMMANDS_QUEUE).get());
      context.fireChannelInactive();
      for (var each : unanswered) {
        each.getCommand().tryFailure(new RedisConnectionException("the connection was closed"));
      }
    }
  }
}
