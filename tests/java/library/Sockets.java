package library;

import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.FutureTask;
import support.Check;

/** libnet and libnio, between sockets of this process on the loopback interface. */
public class Sockets {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        streams();
        datagrams();
        channels();
    }

    static void streams() throws Exception {
        try (var server = new ServerSocket(0, 1, LOOPBACK)) {
            var echo = new FutureTask<>(() -> {
                try (Socket peer = server.accept()) {
                    return peer.getInputStream().transferTo(peer.getOutputStream());
                }
            });
            new Thread(echo).start();
            try (var client = new Socket(LOOPBACK, server.getLocalPort())) {
                System.gc(); // A thread that is blocked in native code does not hold it up.
                client.getOutputStream().write("ping".getBytes());
                client.shutdownOutput();
                Check.equal("ping", new String(client.getInputStream().readAllBytes()));
            }
            Check.equal(4, (long) echo.get());
            server.setSoTimeout(10);
            Check.thrown(SocketTimeoutException.class, server::accept);
        }
    }

    static void datagrams() throws Exception {
        try (var socket = new DatagramSocket(0, LOOPBACK)) {
            socket.send(new DatagramPacket(new byte[] {7, 8}, 2, socket.getLocalSocketAddress()));
            var packet = new DatagramPacket(new byte[2], 2);
            socket.receive(packet);
            Check.equal(new byte[] {7, 8}, packet.getData());
        }
    }

    static void channels() throws Exception {
        try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
                var client = SocketChannel.open(server.getLocalAddress());
                var peer = server.accept();
                var selector = Selector.open()) {
            peer.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            Check.equal(0, selector.selectNow());
            client.write(ByteBuffer.allocate(3));
            Check.equal(1, selector.select());
            Check.equal(3, peer.read(ByteBuffer.allocateDirect(8)));

            var reading = new FutureTask<>(
                    () -> Check.thrown(ClosedByInterruptException.class, () -> client.read(ByteBuffer.allocate(1))));
            Thread reader = new Thread(reading);
            reader.start();
            Thread.sleep(50);
            reader.interrupt();
            reading.get();
        }
    }
}
