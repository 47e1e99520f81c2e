package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Makes a {@link Step} of every call, allocation and volatile access in the core, as its classes
 * load. So the core has no hook for tests, and a new line of it is covered unasked.
 */
final class StepWeaver extends ClassVisitor {
  /**
   * Methods of the JDK that allocate, and that change nothing if they cannot. A lock is not among
   * them: with no heap to queue in, it polls and does not throw.
   */
  private static final Set<String> ALLOCATING =
      Set.of(
          ("add push put putIfAbsent compute offer iterator forEach values keySet stream toList"
                  + " toArray sort format formatted toString newThread start register await subList")
              .split(" "));

  private static boolean installed;

  private final Set<String> volatileFields = new HashSet<>();
  private String file;

  private StepWeaver(ClassWriter writer) {
    super(Opcodes.ASM9, writer);
  }

  /** Call this before the core is loaded. */
  static synchronized void install() {
    if (installed) {
      return;
    }
    installed = true;
    Instrumentation jvm = ByteBuddyAgent.install();
    jvm.addTransformer(
        new ClassFileTransformer() {
          @Override
          public byte[] transform(
              ClassLoader loader, String name, Class<?> old, ProtectionDomain from, byte[] code) {
            return name != null && isCore(name.replace('/', '.')) ? weave(code) : null;
          }
        });
    assertThat(Stream.of(jvm.getAllLoadedClasses()).map(Class::getName))
        .as("classes loaded too early to be given steps")
        .noneMatch(StepWeaver::isCore);
  }

  private static boolean isCore(String name) {
    return name.startsWith("dev.bobbin.") && !name.startsWith("dev.bobbin.stress.");
  }

  private static byte[] weave(byte[] code) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    new ClassReader(code).accept(new StepWeaver(writer), 0);
    return writer.toByteArray();
  }

  @Override
  public void visitSource(String source, String debug) {
    file = source;
    super.visitSource(source, debug);
  }

  @Override
  public FieldVisitor visitField(int access, String name, String type, String sig, Object value) {
    if ((access & Opcodes.ACC_VOLATILE) != 0) {
      volatileFields.add(name);
    }
    return super.visitField(access, name, type, sig, value);
  }

  @Override
  public MethodVisitor visitMethod(int access, String name, String type, String sig, String[] ex) {
    MethodVisitor method = super.visitMethod(access, name, type, sig, ex);
    // A class is initialised once, so a fault there could not be repeated.
    return name.equals("<clinit>") ? method : new Body(method);
  }

  private final class Body extends MethodVisitor {
    private int line;

    Body(MethodVisitor method) {
      super(Opcodes.ASM9, method);
    }

    @Override
    public void visitLineNumber(int number, Label start) {
      line = number;
      super.visitLineNumber(number, start);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
      if (volatileFields.contains(name)) {
        step(name, false);
      }
      super.visitFieldInsn(opcode, owner, name, type);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean itf) {
      if (!name.equals("<init>")) {
        step(name + "()", owner.startsWith("java/") && ALLOCATING.contains(name));
      }
      super.visitMethodInsn(opcode, owner, name, type, itf);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String type, Handle maker, Object... with) {
      // A lambda that captures nothing is made once.
      if (Type.getArgumentCount(type) > 0 && !name.equals("equals")) {
        step("lambda or text", true);
      }
      super.visitInvokeDynamicInsn(name, type, maker, with);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      // After, not before: the verifier knows an unfinished object by the offset of its NEW.
      super.visitTypeInsn(opcode, type);
      if (opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY) {
        step("new " + type, true);
      }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
      super.visitIntInsn(opcode, operand);
      if (opcode == Opcodes.NEWARRAY) {
        step("new array", true);
      }
    }

    private void step(String what, boolean allocates) {
      super.visitLdcInsn(Step.register(what + " at " + file + ":" + line, allocates));
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC, Type.getInternalName(Step.class), "reach", "(I)V", false);
    }
  }
}
