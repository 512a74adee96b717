import static org.apache.kafka.common.acl.AclOperation.*;

import java.io.*;
import java.util.*;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.*;
import org.apache.kafka.common.resource.*;
import org.apache.kafka.common.utils.Utils;

/** Adds many ACLs at once, and asks the broker what a logged-in user may do. Kafka's scripts do neither. */
public class AclClient {
    static final int BATCH = 500;

    public static void main(String[] arguments) throws Exception {
        List<String> lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8")).lines().toList();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", arguments[1]))) {
            if (arguments[0].equals("add")) {
                add(admin, lines);
                return;
            }
            List<String> topics = named("TOPIC ", lines), groups = named("GROUP ", lines);
            create(admin, topics, groups);
            for (int place = 3; place < arguments.length; place += 2) {
                Properties settings = Utils.loadProps(arguments[place + 1]);
                settings.put("bootstrap.servers", arguments[2]);
                try (Admin user = Admin.create(settings)) {
                    ask(user, arguments[place], topics, groups);
                }
            }
        }
    }

    static List<String> named(String type, List<String> lines) {
        return lines.stream().filter(line -> line.startsWith(type)).map(line -> line.substring(type.length())).toList();
    }

    static void add(Admin admin, List<String> lines) throws Exception {
        List<AclBinding> acls = lines.stream().map(line -> line.split(" ", 7)).map(part -> new AclBinding(
            new ResourcePattern(ResourceType.valueOf(part[4]), part[6], PatternType.valueOf(part[5])),
            new AccessControlEntry(part[1], part[2], AclOperation.valueOf(part[3]), AclPermissionType.valueOf(part[0]))
        )).toList();
        for (int start = 0; start < acls.size(); start += BATCH) {
            admin.createAcls(acls.subList(start, Math.min(start + BATCH, acls.size()))).all().get();
        }
        while (!new HashSet<>(admin.describeAcls(AclBindingFilter.ANY).values().get()).containsAll(acls)) {
            Thread.sleep(50);
        }
    }

    /** The broker reports rights only on what exists. A group exists once it has an offset. */
    static void create(Admin admin, List<String> topics, List<String> groups) throws Exception {
        admin.createTopics(topics.stream().map(name -> new NewTopic(name, 1, (short) 1)).toList()).all().get();
        while (!admin.listTopics().names().get().containsAll(topics)) {
            Thread.sleep(50);
        }
        var offset = Map.of(
            new org.apache.kafka.common.TopicPartition(topics.get(0), 0),
            new org.apache.kafka.clients.consumer.OffsetAndMetadata(0));
        for (String group : groups) {
            admin.alterConsumerGroupOffsets(group, offset).all().get();
        }
    }

    /** The broker lists a user's rights only if one is Describe. So what can be tried with no effect is tried too. */
    static void ask(Admin user, String name, List<String> topics, List<String> groups) throws Exception {
        for (String topic : topics) {
            String subject = name + " TOPIC " + topic;
            var options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
            var described = user.describeTopics(List.of(topic), options).topicNameValues().get(topic);
            print(subject, described.thenApply(TopicDescription::authorizedOperations));
            var again = List.of(new NewTopic(topic, 1, (short) 1));
            attempt(subject, CREATE, user.createTopics(again, new CreateTopicsOptions().validateOnly(true)).all());
            var more = Map.of(topic, NewPartitions.increaseTo(2));
            attempt(subject, ALTER, user.createPartitions(more, new CreatePartitionsOptions().validateOnly(true)).all());
            tryConfigs(user, subject, new ConfigResource(ConfigResource.Type.TOPIC, topic), "retention.ms");
        }
        for (String group : groups) {
            String subject = name + " GROUP " + group;
            var options = new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true);
            var described = user.describeConsumerGroups(List.of(group), options).describedGroups().get(group);
            print(subject, described.thenApply(ConsumerGroupDescription::authorizedOperations));
            tryConfigs(user, subject, new ConfigResource(ConfigResource.Type.GROUP, group), "consumer.session.timeout.ms");
        }
    }

    static void tryConfigs(Admin user, String subject, ConfigResource resource, String setting) throws Exception {
        attempt(subject, DESCRIBE_CONFIGS, user.describeConfigs(List.of(resource)).all());
        var change = List.of(new AlterConfigOp(new ConfigEntry(setting, "50000"), AlterConfigOp.OpType.SET));
        var trial = new AlterConfigsOptions().validateOnly(true);
        attempt(subject, ALTER_CONFIGS, user.incrementalAlterConfigs(Map.of(resource, change), trial).all());
    }

    static void attempt(String subject, AclOperation operation, KafkaFuture<?> call) throws Exception {
        if (isAuthorized(call)) {
            System.out.println(subject + " " + operation);
        }
    }

    static void print(String subject, KafkaFuture<Set<AclOperation>> operations) throws Exception {
        if (isAuthorized(operations)) {
            operations.get().forEach(operation -> System.out.println(subject + " " + operation));
        }
    }

    static boolean isAuthorized(KafkaFuture<?> call) throws Exception {
        try {
            call.get();
            return true;
        } catch (ExecutionException refusal) {
            // The broker says that a topic exists only to one who may create it.
            boolean exists = refusal.getCause() instanceof TopicExistsException;
            if (exists || refusal.getCause() instanceof AuthorizationException) {
                return exists;
            }
            throw refusal;
        }
    }
}
